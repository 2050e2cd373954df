#include "reference/accuracy/expected.h"

#include <algorithm>

namespace opcert {

bool Expected::is_exact(int64_t i) const {
  if (bound(i) == nullptr && alternatives(i).empty()) return true;
  if (!is_real(type())) return false;
  const Bounded all = number(i);
  return all.is_point() || !all.has_numbers();
}

bool Expected::is_exact() const {
  if (bounds_.empty() && alternatives_.empty()) return true;
  for (int64_t i = 0; i < size(); ++i) {
    if (!is_exact(i)) return false;
  }
  return true;
}

std::span<const Expected::Alternative> Expected::alternatives(int64_t i) const {
  const auto found = alternatives_.find(i);
  if (found == alternatives_.end()) return {};
  return found->second;
}

Bounded Expected::number(int64_t i) const {
  const auto stored = [&](const Bounded& range) {
    if (is_float(type())) return range.stored_in(float_format(type()));
    return Bounded{.value = nominal_.real(i),
                   .low = std::max(range.low, static_cast<Real>(lowest_of(type()))),
                   .high = std::min(range.high, static_cast<Real>(highest_of(type())))};
  };
  Bounded all = bound(i) != nullptr ? stored(*bound(i)) : Bounded::exactly(nominal_.real(i));
  for (const Alternative& alternative : alternatives(i)) {
    const auto* raw = std::get_if<std::string>(&alternative);
    all.include(raw != nullptr ? Bounded::exactly(real_value(type(), *raw))
                               : stored(std::get<Bounded>(alternative)));
  }
  return all;
}

void Expected::set_bound(int64_t i, const Bounded& bound) {
  bounds_.resize(size());
  bounds_[i] = bound;
}

std::vector<Bounded> Expected::numbers() const {
  std::vector<Bounded> all(size());
  for (int64_t i = 0; i < size(); ++i) all[i] = number(i);
  return all;
}

void Expected::forget(int64_t i) {
  if (!bounds_.empty()) bounds_[i].reset();
  alternatives_.erase(i);
}

void Expected::set(int64_t i, const Bounded& number) {
  forget(i);
  if (is_float(type())) {
    nominal_.set_real(i, number.value);
  } else {
    nominal_.set_real(i, std::isnan(number.value)
                             ? 0
                             : std::clamp<Real>(number.value, lowest_of(type()), highest_of(type())));
  }
  if (is_float(type()) || !number.is_point()) set_bound(i, number);
}

void Expected::set_exactly(int64_t i, Real value) {
  forget(i);
  nominal_.set_real(i, value);
}

void Expected::set_raw(int64_t i, std::string_view raw) {
  forget(i);
  nominal_.set_raw(i, raw);
}

void Expected::set_integer(int64_t i, Integer value) {
  forget(i);
  nominal_.set_integer(i, value);
  if (value < lowest_of(type()) || value > highest_of(type())) leave_open(i);
}

void Expected::leave_all_open() {
  for (int64_t i = 0; i < size(); ++i) leave_open(i);
}

void Expected::set_check(std::shared_ptr<const OutputCheck> check, size_t position) {
  check_ = std::move(check);
  position_in_check_ = position;
}

void Expected::copy(int64_t i, const Expected& source, int64_t j) {
  set_raw(i, source.nominal_.raw(j));
  if (const Bounded* range = source.bound(j)) set_bound(i, *range);
  for (const Alternative& alternative : source.alternatives(j)) alternatives_[i].push_back(alternative);
}

void Expected::also_accept(int64_t i, const Expected& source, int64_t j) {
  std::vector<Alternative>& list = alternatives_[i];
  if (const Bounded* range = source.bound(j)) {
    list.emplace_back(*range);
  } else {
    list.emplace_back(std::string(source.nominal_.raw(j)));
  }
  for (const Alternative& alternative : source.alternatives(j)) list.push_back(alternative);
}

void Expected::set_rules(const Rule& shape, const Rule& values) {
  shape_rule_ = &shape;
  value_rule_ = &values;
}

void Expected::set_rule(int64_t i, const Rule& rule) {
  rules_.resize(size());
  rules_[i] = &rule;
}

const Rule* Expected::convention() const {
  const auto is_convention = [](const Rule* rule) {
    return rule != nullptr && rule->standing == Standing::convention;
  };
  if (is_convention(value_rule_)) return value_rule_;
  const auto found = std::ranges::find_if(rules_, is_convention);
  return found == rules_.end() ? nullptr : *found;
}

Expected Expected::reshaped(Shape shape) const {
  Expected result = *this;
  result.nominal_ = nominal_.reshaped(std::move(shape));
  return result;
}

ExpectedValue expect_exactly(const Value& value) {
  return value.map([](const Tensor& tensor) { return Expected(tensor); });
}

ExpectedValues expect_exactly(const Values& values) {
  ExpectedValues result;
  for (const Value& value : values) result.push_back(expect_exactly(value));
  return result;
}

Values nominal_values(const ExpectedValues& values) {
  Values result;
  for (const ExpectedValue& value : values) {
    result.push_back(value.map([](const Expected& tensor) { return tensor.nominal(); }));
  }
  return result;
}

}  // namespace opcert
