#include <numbers>

#include "reference/ops/common/objection.h"
#include "reference/ops/random/draws.h"

// RandomNormal, RandomUniform, their Like forms, Bernoulli and Multinomial.
namespace opcert {
namespace {

constexpr Rule kInSupport{"A random value is one that its distribution can give."};

// A normal draw lies further out once in 10^23.
constexpr double kMostDeviations = 10;

struct Continuous {
  // All that a port may give, rounding included.
  double lowest;
  double highest;
  double slack;
  // Its only value, if it has no spread.
  std::optional<double> constant;
  std::function<double(double)> cumulative;
  std::function<double(SeededUniform&)> draw;
};

// Flushing may move a value by this much.
double flush_distance(ElementType type) { return static_cast<double>(float_format(type).smallest_normal()); }

Continuous normal(const Node& node, ElementType type) {
  const double mean = node.attr<float>("mean");
  const double scale = node.attr<float>("scale");
  if (scale < 0) node.mark_unfair("a standard deviation is not negative");
  const double epsilon = drawing_precision(type);
  const double shift = epsilon * std::fabs(mean) + flush_distance(type);
  const double reach = kMostDeviations * std::fabs(scale) + shift;
  // The standard density is at most 0.4.
  return {.lowest = mean - reach,
          .highest = mean + reach,
          .slack = 3 * epsilon + 0.4 * shift / std::fabs(scale),
          .constant = scale == 0 ? std::optional(mean) : std::nullopt,
          .cumulative =
              [=](double x) { return std::erfc((mean - x) / std::fabs(scale) / std::numbers::sqrt2) / 2; },
          .draw =
              [=](SeededUniform& unit) {
                const double radius = std::sqrt(-2 * std::log(unit()));
                return mean + scale * radius * std::cos(2 * std::numbers::pi * unit());
              }};
}

Continuous uniform(const Node& node, ElementType type) {
  const double low = node.attr<float>("low");
  const double high = node.attr<float>("high");
  if (!(low <= high)) node.mark_unfair("'low' is not below 'high'");
  const double width = std::fabs(high - low);
  const double shift = drawing_precision(type) * (2 * width + std::max(std::fabs(low), std::fabs(high))) +
                       flush_distance(type);
  const double start = std::min(low, high);
  return {.lowest = start - shift,
          .highest = start + width + shift,
          .slack = shift / width,
          .constant = width == 0 ? std::optional(low) : std::nullopt,
          .cumulative = [=](double x) { return std::clamp((x - start) / width, 0.0, 1.0); },
          .draw = [=](SeededUniform& unit) { return start + width * unit(); }};
}

std::optional<Objection> inspect_continuous(const Continuous& distribution, const Tensor& output) {
  std::vector<Quantile> draws(output.size());
  for (int64_t i = 0; i < output.size(); ++i) {
    const auto value = static_cast<double>(output.real(i));
    if (!(distribution.lowest <= value && value <= distribution.highest))
      return objection_to_element(
          output, i, fmt::format("{:.6g} to {:.6g}", distribution.lowest, distribution.highest), kInSupport);
    draws[i].below = draws[i].through = distribution.cumulative(value);
  }
  return inspect_draws(draws, output.shape(), distribution.slack);
}

Shape shape_attribute(const Node& node) {
  const auto& shape = node.attr<Shape>("shape");
  require(std::ranges::all_of(shape, [](int64_t dim) { return dim >= 0; }),
          "the shape {} has a negative length", to_text(shape));
  if (!checked_element_count(shape)) raise<NoExpectation>("the shape {} is too large", to_text(shape));
  return shape;
}

// The Like forms take from their input what the others have as attributes.
Outputs draw_continuous(const Node& node, const Inputs& in, Continuous (*define)(const Node&, ElementType)) {
  const ElementType type = in.has(0) && !node.has("dtype") ? in.tensor(0).type() : node.type_attr("dtype");
  require(is_float(type), "the output cannot be {}", type);
  Expected output(type, in.has(0) ? in.tensor(0).shape() : shape_attribute(node));
  const Continuous distribution = define(node, type);
  if (distribution.constant) {
    node.allow_refusal("the distribution has no spread");
    const Real error = distribution.highest - *distribution.constant;
    for (int64_t i = 0; i < output.size(); ++i) output.set(i, Bounded::around(*distribution.constant, error));
    return {output};
  }
  SeededUniform unit(node);
  for (int64_t i = 0; i < output.size(); ++i) output.set(i, Bounded::anything(distribution.draw(unit)));
  const Real largest = float_format(type).largest();
  if (!(-largest <= distribution.lowest && distribution.highest <= largest)) {
    node.mark_unfair("the distribution reaches beyond the output type");
    return {output};
  }
  node.check_outputs({.inspect =
                          [distribution](const std::vector<const Tensor*>& outputs) {
                            return inspect_continuous(distribution, *outputs[0]);
                          },
                      .conclusive = are_enough_draws(output.size(), distribution.slack)});
  return {output};
}

Outputs random_normal(const Node& node, const Inputs& in) { return draw_continuous(node, in, normal); }
Outputs random_uniform(const Node& node, const Inputs& in) { return draw_continuous(node, in, uniform); }

std::optional<Objection> inspect_trials(const Tensor& probabilities, double slack, const Tensor& output) {
  std::vector<Quantile> draws(output.size());
  for (int64_t i = 0; i < output.size(); ++i) {
    const Real value = output.real(i);
    if (value != 0 && value != 1) return objection_to_element(output, i, "0 or 1", kInSupport);
    draws[i] = quantile_of_trial(value == 1, static_cast<double>(probabilities.real(i)));
  }
  return inspect_draws(draws, output.shape(), slack);
}

Outputs bernoulli(const Node& node, const Inputs& in) {
  const Tensor& probabilities = in.exact(0);
  const ElementType type = node.has("dtype") ? node.type_attr("dtype") : probabilities.type();
  require(is_real(type), "the output cannot be {}", type);
  Expected output(type, probabilities.shape());
  SeededUniform unit(node);
  int64_t undetermined = 0;
  for (int64_t i = 0; i < output.size(); ++i) {
    const Real p = probabilities.real(i);
    require(0 <= p && p <= 1, "the probability {} is outside [0, 1]", p);
    const Real outcome = unit() < p ? 1 : 0;
    output.set(i, p == outcome ? Bounded::exactly(outcome) : Bounded::anything(outcome));
    if (p != outcome) ++undetermined;
  }
  const double slack = 2 * drawing_precision(probabilities.type());
  node.check_outputs({.inspect =
                          [=](const std::vector<const Tensor*>& outputs) {
                            return inspect_trials(probabilities, slack, *outputs[0]);
                          },
                      .conclusive = are_enough_draws(undetermined, slack)});
  return {output};
}

// The distribution that one row of log-probabilities defines.
class Classes {
 public:
  Classes(const Node& node, const Tensor& logits, int64_t row) {
    const int64_t count = logits.dim(1);
    std::vector<double> values(count);
    for (int64_t k = 0; k < count; ++k) values[k] = static_cast<double>(logits.real(row * count + k));
    const double largest = std::ranges::max(values);
    is_defined_ =
        std::isfinite(largest) && std::ranges::none_of(values, [](double x) { return std::isnan(x); });
    if (!is_defined_) node.mark_unfair("a row of log-probabilities defines no distribution");
    for (const double value : values) {
      possible_.push_back(!is_defined_ || std::isfinite(value));
      running_.push_back(running_.back() + (is_defined_ ? std::exp(value - largest) : 1));
    }
  }

  bool is_defined() const { return is_defined_; }
  bool is_determined() const { return is_defined_ && std::ranges::count(possible_, true) == 1; }
  bool can_give(Integer k) const {
    return 0 <= k && k < std::ssize(possible_) && possible_[static_cast<size_t>(k)];
  }
  Quantile quantile(int64_t k) const {
    return {running_[k] / running_.back(), running_[k + 1] / running_.back()};
  }
  int64_t draw(SeededUniform& unit) const {
    return std::ranges::lower_bound(running_, unit() * running_.back()) - running_.begin() - 1;
  }

 private:
  bool is_defined_;
  std::vector<bool> possible_;
  std::vector<double> running_{0};
};

std::optional<Objection> inspect_samples(const std::vector<Classes>& rows, double slack,
                                         const Tensor& output) {
  std::vector<Quantile> draws(output.size());
  for (int64_t i = 0; i < output.size(); ++i) {
    const Classes& classes = rows[i / output.dim(1)];
    if (!classes.can_give(output.integer(i)))
      return objection_to_element(output, i, "a class whose probability is not 0", kInSupport);
    if (classes.is_defined()) draws[i] = classes.quantile(static_cast<int64_t>(output.integer(i)));
  }
  return inspect_draws(draws, output.shape(), slack);
}

Outputs multinomial(const Node& node, const Inputs& in) {
  const Tensor& logits = in.exact(0);
  require(logits.rank() == 2 && logits.dim(1) > 0,
          "the input must be [batch_size, class_size], with a class, not {}", to_text(logits.shape()));
  const ElementType type = node.type_attr("dtype");
  require(is_integer(type), "the output cannot be {}", type);
  const int64_t samples = node.at_least("sample_size", 0);
  check_element_count(samples);
  Expected output(type, {logits.dim(0), samples});
  if (samples == 0) node.allow_refusal("the text does not say whether sample_size may be 0");
  SeededUniform unit(node);
  std::vector<Classes> rows;
  int64_t undetermined = 0;
  for (int64_t row = 0; row < logits.dim(0); ++row) {
    const Classes& classes = rows.emplace_back(node, logits, row);
    const bool is_determined = classes.is_determined();
    if (!is_determined && classes.is_defined()) undetermined += samples;
    for (int64_t i = row * samples; i < (row + 1) * samples; ++i) {
      output.set_integer(i, classes.draw(unit));
      if (!is_determined) output.leave_open(i);
    }
  }
  // The exponentials, and a running sum over the classes.
  const double slack = drawing_precision(logits.type()) * (4 + logits.dim(1) / 2.0);
  node.check_outputs({.inspect =
                          [slack, rows = std::move(rows)](const std::vector<const Tensor*>& outputs) {
                            return inspect_samples(rows, slack, *outputs[0]);
                          },
                      .conclusive = are_enough_draws(undetermined, slack)});
  return {output};
}

constexpr Rule kOwnShape{"A random tensor has the type and the shape that `dtype` and `shape` give."};
constexpr Rule kLikeInput{
    "A random tensor has the shape of the input, and its type unless `dtype` gives another."};

const DefineOperators kDistributions({
    {.name = "RandomNormal",
     .versions = {1, 22},
     .evaluate = random_normal,
     .shape_rule = kOwnShape,
     .value_rule = kInSupport},
    {.name = "RandomNormalLike",
     .versions = {1, 22},
     .evaluate = random_normal,
     .shape_rule = kLikeInput,
     .value_rule = kInSupport},
    {.name = "RandomUniform",
     .versions = {1, 22},
     .evaluate = random_uniform,
     .shape_rule = kOwnShape,
     .value_rule = kInSupport},
    {.name = "RandomUniformLike",
     .versions = {1, 22},
     .evaluate = random_uniform,
     .shape_rule = kLikeInput,
     .value_rule = kInSupport},
    {.name = "Bernoulli",
     .versions = {15, 22},
     .evaluate = bernoulli,
     .shape_rule = kLikeInput,
     .value_rule = {"Bernoulli gives 1 with the input's probability: never for 0, and always for 1."}},
    {.name = "Multinomial",
     .versions = {7, 22},
     .evaluate = multinomial,
     .shape_rule = {"Multinomial gives [batch_size, sample_size] integers of the type that `dtype` names."},
     .value_rule = kInSupport},
});

}  // namespace
}  // namespace opcert
