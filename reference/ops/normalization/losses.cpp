#include "reference/accuracy/number.h"
#include "reference/accuracy/sum.h"
#include "reference/engine/operator.h"
#include "reference/ops/normalization/softmax_row.h"

// NegativeLogLikelihoodLoss and SoftmaxCrossEntropyLoss.
namespace opcert {
namespace {

// One that is not ignored.
struct LossSample {
  int64_t position;
  Bounded surprise;
  Bounded weight;
};

void check_shapes(const Inputs& in) {
  Shape samples = in.tensor(0).shape();
  require(samples.size() >= 2, "the first input must have rank 2 or more, not {}", samples.size());
  const int64_t classes = samples[1];
  samples.erase(samples.begin() + 1);
  require(in.tensor(1).shape() == samples, "the labels must have shape {}, not {}", to_text(samples),
          to_text(in.tensor(1).shape()));
  if (in.has(2))
    require(in.tensor(2).shape() == Shape{classes}, "the weights must have shape [{}], not {}", classes,
            to_text(in.tensor(2).shape()));
}

using LogReader = Bounded (*)(const Expected& log_probabilities, int64_t offset);

Bounded as_stored(const Expected& log_probabilities, int64_t offset) {
  return log_probabilities.number(offset);
}

// A port that never stores a logarithm keeps one that the type cannot hold, and a weight or a mean may bring
// the loss back into range.
Bounded stored_or_kept_wide(const Expected& log_probabilities, int64_t offset) {
  Bounded logarithm = log_probabilities.number(offset);
  if (logarithm.high == -kInfinity) logarithm.include(*log_probabilities.bound(offset));
  return logarithm;
}

std::vector<LossSample> samples_of(const Node& node, const Expected& log_probabilities, LogReader read,
                                   const Inputs& in) {
  const std::vector<int64_t> labels = in.exact(1).integers();
  const int64_t classes = log_probabilities.dim(1);
  std::vector<LossSample> samples;
  for (int64_t i = 0; i < std::ssize(labels); ++i) {
    const int64_t label = labels[i];
    if (node.has("ignore_index") && label == node.attr<int64_t>("ignore_index")) continue;
    require(0 <= label && label < classes, "label {} is not one of the {} classes", label, classes);
    const int64_t per_instance = std::ssize(labels) / log_probabilities.dim(0);
    const int64_t offset = (i / per_instance * classes + label) * per_instance + i % per_instance;
    samples.push_back({i, read(log_probabilities, offset).negated(),
                       in.has(2) ? in.tensor(2).number(label) : Bounded::exactly(1)});
  }
  return samples;
}

Bounded reduced(const Arithmetic& arithmetic, const std::vector<LossSample>& samples, bool weighted,
                bool mean) {
  Sum losses(arithmetic);
  Sum weights(arithmetic);
  for (const LossSample& sample : samples) {
    // The function body rounds each product to the type, however wide the accumulator is.
    losses.add(weighted ? (Number(arithmetic, sample.surprise) * Number(arithmetic, sample.weight)).range()
                        : sample.surprise);
    weights.add(sample.weight);
  }
  if (!mean) return losses.total();
  const Number divisor(arithmetic, weights.total());
  Bounded quotient = Number(arithmetic, losses.total()) / divisor;
  if (divisor.range().includes(0)) return Bounded::anything(quotient.value);
  // Or each loss is divided first.
  if (quotient.is_finite()) quotient.include(losses.times(1 / divisor.value()));
  return quotient;
}

Expected loss(const Node& node, const Expected& log_probabilities, LogReader read, const Inputs& in) {
  const std::string& reduction = node.one_of("reduction", {"none", "sum", "mean"});
  const Arithmetic arithmetic = node.arithmetic(log_probabilities.type());
  const std::vector<LossSample> samples = samples_of(node, log_probabilities, read, in);
  Expected result(arithmetic.type(), reduction == "none" ? in.tensor(1).shape() : Shape{});
  if (reduction != "none") {
    result.set(0, reduced(arithmetic, samples, in.has(2), reduction == "mean"));
    return result;
  }
  for (int64_t i = 0; i < result.size(); ++i) result.set(i, Bounded::exactly(0));
  for (const LossSample& sample : samples) {
    const Number surprise(arithmetic, sample.surprise);
    result.set(sample.position, in.has(2) ? surprise * Number(arithmetic, sample.weight) : surprise);
  }
  return result;
}

Outputs negative_log_likelihood_loss(const Node& node, const Inputs& in) {
  check_shapes(in);
  return {loss(node, in.tensor(0), as_stored, in)};
}

Outputs softmax_cross_entropy_loss(const Node& node, const Inputs& in) {
  check_shapes(in);
  const Expected& scores = in.tensor(0);
  const Expected log_prob =
      map_softmax_rows(node.arithmetic(scores.type()), scores, {1}, &SoftmaxRow::log_probability);
  return {loss(node, log_prob, stored_or_kept_wide, in), log_prob};
}

const DefineOperators kLosses({
    {.name = "NegativeLogLikelihoodLoss",
     .versions = {12, 13, 22},
     .evaluate = negative_log_likelihood_loss,
     .shape_rule = {"The loss has the shape of the labels, or is a scalar once it is reduced."},
     .value_rule = {"A sample's loss is -input[label] * weight[label], or 0 if ignored; `mean` divides by "
                    "the weights of the samples that are not ignored."}},
    {.name = "SoftmaxCrossEntropyLoss",
     .versions = {12, 13},
     .evaluate = softmax_cross_entropy_loss,
     .shape_rule = {"The loss has the shape of the labels or is reduced to a scalar, and `log_prob` has the "
                    "shape of the scores."},
     .value_rule = {"`log_prob` is LogSoftmax along axis 1, and the loss is its NegativeLogLikelihoodLoss."}},
});

}  // namespace
}  // namespace opcert
