#include "reference/accuracy/compare.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "reference/values/text.h"

namespace opcert {
namespace {

constexpr Rule kDeclaredOutputs{
    "A port delivers each output of the graph, as the kind of value it declares."};

// More than any operator with a check has.
constexpr size_t kOutputsShownToCheck = 8;

// The current edition of CANN's standard for contributed operators. It has no row for double.
struct CannRow {
  Real rtol, atol, cap;
};
constexpr Real kCannMatchingShare = 0.99L;

CannRow cann_row(ElementType type) {
  switch (type) {
    case ElementType::float16:
      return {0x1p-9L, 0x1p-9L, 0.1L};
    case ElementType::bfloat16:
      return {0x1p-6L, 0x1p-6L, 1};
    case ElementType::float8e4m3fn:
    case ElementType::float8e4m3fnuz:
      return {0x1p-2L, 0x1p-4L, 1};
    case ElementType::float8e5m2:
    case ElementType::float8e5m2fnuz:
      return {0x1p-1L, 0x1p-3L, 0.1L};
    default:
      return {0x1p-10L, 0x1p-16L, 0.01L};
  }
}

std::string_view kind_name(ValueKind kind) {
  return kind == ValueKind::tensor ? "a tensor" : kind == ValueKind::sequence ? "a sequence" : "an optional";
}

std::string interval_text(ElementType type, const Bounded& range) {
  if (!range.has_numbers()) return "nan";
  Bounded plain = range;
  plain.may_flush_to_zero = false;
  if (is_float(type)) plain = plain.stored_in(float_format(type));
  std::string text = number_text(type, plain.low);
  if (plain.low != plain.high) text += " to " + number_text(type, plain.high);
  if (range.may_flush_to_zero && !plain.includes(0)) text += " or 0";
  return range.may_be_nan ? text + " or nan" : text;
}

// Compares the elements of one tensor whose type and shape are right.
class ElementJudge {
 public:
  ElementJudge(const Expected& expected, const Tensor& actual, const Criterion& criterion)
      : expected_(expected),
        actual_(actual),
        criterion_(criterion),
        type_(expected.type()),
        format_(is_float(type_) ? &float_format(type_) : nullptr) {}

  void judge(const std::string& where, Comparison& result) const {
    result.elements += expected_.size();
    const Real scale = output_scale();
    std::vector<int64_t> wrong;
    for (int64_t i = 0; i < expected_.size(); ++i) {
      const Bounded* bound = expected_.bound(i);
      if (bound != nullptr && bound->is_open()) {
        if (expected_.check() == nullptr || !expected_.check()->conclusive) ++result.unjudged;
        continue;
      }
      const bool nominal = accepts(i, expected_.nominal().raw(i), bound);
      const bool accepted = nominal || accepts_alternative(i);
      if (!accepted) wrong.push_back(i);
      if (bound == nullptr) continue;
      if (accepted && criterion_.kind == Criterion::Kind::derived && is_too_loose(*bound, scale))
        ++result.unjudged;
      // A port that took another branch has made no error against this one.
      const bool is_other_result = accepted && (!nominal || accepts_alternative(i));
      if (format_ != nullptr && !is_other_result) result.worst.include(error_of(i, *bound));
    }
    if (criterion_.kind == Criterion::Kind::cann && within_cann_allowance(wrong)) return;
    result.wrong += std::ssize(wrong);
    if (!wrong.empty() && !result.error_map) result.error_map = map_errors(where, expected_.shape(), wrong);
    for (const int64_t i : wrong) {
      auto& first = expected_.rule(i).standing == Standing::specified ? result.violation : result.departure;
      if (!first) first = mismatch_at(i, where);
    }
  }

 private:
  Bounded tolerated(Real golden) const {
    const Real stored = format_->round(golden);
    return Bounded::around(stored, criterion_.atol + criterion_.rtol * std::fabs(stored));
  }

  // A bound of the expectation, as the criterion has it.
  Bounded applied(const Bounded& bound) const {
    if (format_ == nullptr || criterion_.kind == Criterion::Kind::derived || bound.is_open()) return bound;
    if (criterion_.kind == Criterion::Kind::tolerance || std::isinf(format_->round(bound.value)))
      return tolerated(bound.value);
    const CannRow row = cann_row(type_);
    return Bounded::around(bound.value,
                           std::min(row.atol + row.rtol * std::fabs(bound.value), cap(bound.value)));
  }

  Real cap(Real golden) const {
    return std::isfinite(golden) ? std::max(cann_row(type_).cap, 32 * format_->ulp(golden)) : 0;
  }

  bool within_cann_allowance(const std::vector<int64_t>& wrong) const {
    const auto under_cap = [&](int64_t i) {
      const Bounded* bound = expected_.bound(i);
      return format_ != nullptr && bound != nullptr &&
             std::fabs(actual_.real(i) - bound->value) <= cap(bound->value);
    };
    return expected_.size() - std::ssize(wrong) >= std::ceil(kCannMatchingShare * expected_.size() - 1e-9L) &&
           std::ranges::all_of(wrong, under_cap);
  }

  // Against `bound` if there is one, and otherwise against the element `raw`.
  bool accepts(int64_t i, std::string_view raw, const Bounded* bound) const {
    if (bound != nullptr) {
      if (bound->is_open()) return true;
      const Real result = actual_.real(i);
      if (format_ != nullptr && criterion_.kind == Criterion::Kind::derived)
        return bound->accepts(result, *format_);
      // No tolerance reaches from a finite value to infinity.
      const Bounded range = applied(*bound);
      return std::isnan(result) ? range.may_be_nan : range.includes(result);
    }
    if (same_element(type_, raw, actual_.raw(i))) return true;
    if (criterion_.kind != Criterion::Kind::tolerance) return false;
    if (is_complex(type_)) return complex_within_tolerance(raw, actual_.raw(i));
    if (format_ == nullptr) return false;
    return tolerated(real_value(type_, raw)).includes(actual_.real(i));
  }

  bool complex_within_tolerance(std::string_view golden, std::string_view result) const {
    const auto [golden_re, golden_im] = complex_value(type_, golden);
    const auto [result_re, result_im] = complex_value(type_, result);
    const Real size = std::hypot(golden_re, golden_im);
    return std::isfinite(size) && std::hypot(result_re - golden_re, result_im - golden_im) <=
                                      criterion_.atol + criterion_.rtol * size;
  }

  bool accepts_alternative(int64_t i) const {
    return std::ranges::any_of(expected_.alternatives(i), [&](const Expected::Alternative& alternative) {
      const auto* raw = std::get_if<std::string>(&alternative);
      return raw != nullptr ? accepts(i, *raw, nullptr) : accepts(i, {}, &std::get<Bounded>(alternative));
    });
  }

  Real output_scale() const {
    Real scale = 0;
    for (int64_t i = 0; i < expected_.size(); ++i) {
      const Bounded* bound = expected_.bound(i);
      if (bound != nullptr && std::isfinite(bound->value)) scale = std::max(scale, std::fabs(bound->value));
    }
    return scale;
  }

  // Wider than an eighth of the largest output, and than the few roundings that any result may suffer.
  bool is_too_loose(const Bounded& bound, Real scale) const {
    if (!bound.has_numbers() || bound.low == bound.high) return false;
    const Real half_width = (bound.high - bound.low) / 2;
    if (!std::isfinite(half_width)) return true;
    return half_width > scale / 8 && half_width > (format_ != nullptr ? 4 * format_->ulp(bound.value) : 1);
  }

  WorstError error_of(int64_t i, const Bounded& derived) const {
    const Bounded bound = applied(derived);
    const Real result = actual_.real(i);
    const Real error = result - bound.value;
    // A flush or an overflow is not a rounding error.
    if (!std::isfinite(error) || error == 0 || (result == 0 && bound.may_flush_to_zero)) return {};
    const Real allowed = error > 0 ? bound.high - bound.value : bound.value - bound.low;
    const Real ulps =
        std::fabs(error) / format_->ulp(std::max<Real>(std::fabs(bound.value), derived.term_size));
    const auto finite = [](Real x) { return static_cast<double>(std::min(x, 1e300L)); };
    return {finite(ulps), allowed > 0 ? finite(std::fabs(error) / allowed) : 0};
  }

  std::string acceptable_text(std::string_view raw, const Bounded* bound) const {
    if (bound != nullptr) return interval_text(type_, applied(*bound));
    if (format_ == nullptr || criterion_.kind != Criterion::Kind::tolerance) return element_text(type_, raw);
    return interval_text(type_, tolerated(real_value(type_, raw)));
  }

  Mismatch mismatch_at(int64_t i, const std::string& where) const {
    std::vector<std::string> options{acceptable_text(expected_.nominal().raw(i), expected_.bound(i))};
    for (const Expected::Alternative& alternative : expected_.alternatives(i)) {
      const auto* raw = std::get_if<std::string>(&alternative);
      std::string text = acceptable_text(raw != nullptr ? *raw : "", std::get_if<Bounded>(&alternative));
      if (std::ranges::find(options, text) == options.end()) options.push_back(std::move(text));
    }
    return {fmt::format("{}, element {}", where, to_text(index_at(i, expected_.shape()))),
            element_text(type_, actual_.raw(i)), fmt::format("{}", fmt::join(options, " or ")),
            std::string(expected_.rule(i).text)};
  }

  const Expected& expected_;
  const Tensor& actual_;
  const Criterion& criterion_;
  ElementType type_;
  const FloatFormat* format_;
};

const Rule& shape_rule_of(const ExpectedValue& value) {
  if (value.kind == ValueKind::tensor) return value.tensor.shape_rule();
  return value.items.empty() ? kDeclaredOutputs : shape_rule_of(value.items[0]);
}

void compare_value(const ExpectedValue& expected, const Value& actual, const Criterion& criterion,
                   const std::string& where, Comparison& result) {
  const auto violate = [&](std::string_view part, const auto& got, const auto& acceptable, const Rule& rule) {
    if (result.violation) return;
    result.violation = {fmt::format("{}, {}", where, part), fmt::format("{}", got),
                        fmt::format("{}", acceptable), std::string(rule.text)};
  };
  if (expected.kind != actual.kind) {
    violate("kind", kind_name(actual.kind), kind_name(expected.kind), kDeclaredOutputs);
  } else if (expected.items.size() != actual.items.size()) {
    violate("length", actual.items.size(), expected.items.size(), shape_rule_of(expected));
  } else if (expected.kind != ValueKind::tensor) {
    for (size_t i = 0; i < expected.items.size(); ++i) {
      compare_value(expected.items[i], actual.items[i], criterion, fmt::format("{}, item {}", where, i),
                    result);
    }
  } else if (expected.tensor.type() != actual.tensor.type()) {
    violate("element type", actual.tensor.type(), expected.tensor.type(), shape_rule_of(expected));
  } else if (expected.tensor.has_free_shape() && expected.tensor.rank() == actual.tensor.rank()) {
    result.elements += actual.tensor.size();
    if (!expected.tensor.check()->conclusive) result.unjudged += actual.tensor.size();
  } else if (expected.tensor.shape() != actual.tensor.shape()) {
    violate("shape", to_text(actual.tensor.shape()), to_text(expected.tensor.shape()),
            shape_rule_of(expected));
  } else {
    ElementJudge(expected.tensor, actual.tensor, criterion).judge(where, result);
  }
}

void run_checks(const ExpectedValues& expected, const Values& actual, Comparison& result) {
  std::vector<const OutputCheck*> done;
  for (size_t first = 0; first < expected.size() && !result.violation; ++first) {
    const OutputCheck* check = expected[first].tensor.check();
    if (check == nullptr || std::ranges::count(done, check) > 0) continue;
    done.push_back(check);
    std::vector<const Tensor*> outputs(kOutputsShownToCheck);
    for (size_t i = first; i < expected.size(); ++i) {
      if (expected[i].tensor.check() == check)
        outputs.at(expected[i].tensor.position_in_check()) = &actual[i].tensor;
    }
    const auto objection = check->inspect(outputs);
    if (!objection) continue;
    auto& mismatch = objection->rule->standing == Standing::specified ? result.violation : result.departure;
    if (!mismatch)
      mismatch = {fmt::format("output {}", first), objection->got, objection->acceptable,
                  std::string(objection->rule->text)};
  }
}

}  // namespace

void WorstError::include(const WorstError& other) {
  ulps = std::max(ulps, other.ulps);
  share_of_bound = std::max(share_of_bound, other.share_of_bound);
}

Comparison compare(const ExpectedValues& expected, const Values& actual, const Criterion& criterion) {
  Comparison result;
  if (expected.size() != actual.size()) {
    result.violation = {"number of outputs", std::to_string(actual.size()), std::to_string(expected.size()),
                        std::string(kDeclaredOutputs.text)};
    return result;
  }
  for (size_t i = 0; i < expected.size(); ++i) {
    compare_value(expected[i], actual[i], criterion, fmt::format("output {}", i), result);
  }
  run_checks(expected, actual, result);
  return result;
}

}  // namespace opcert
