#include <array>

#include "reference/accuracy/number.h"
#include "reference/accuracy/sum.h"
#include "reference/ops/attention/attention_operands.h"
#include "reference/ops/normalization/softmax_row.h"

namespace opcert {
namespace {

constexpr Rule kCache{"`present_key` and `present_value` are the past followed by K and V, unchanged."};
constexpr Rule kStage{
    "`qk_matmul_output` is the scaled product in mode 0, and follows softcap in 1, the mask in 2 and the "
    "softmax in 3."};

// The function body takes sqrt(1 / sqrt(head_size)) in float, and uses it twice. In epsilons of float.
constexpr Real kRootError = 18;

// What `qk_matmul_output_mode` chooses from.
enum Stage : size_t { kProduct, kCapped, kMasked, kWeights, kStageCount };
using Stages = std::array<std::vector<Bounded>, kStageCount>;

Bounded widened(Bounded range, Real error) {
  range.low -= error;
  range.high += error;
  return range;
}

ElementType softmax_type(const Node& node, ElementType own) {
  if (!node.has("softmax_precision")) return own;
  const ElementType type = node.type_attr("softmax_precision");
  require(is_float(type) && bits_of(type) >= 16,
          "attribute 'softmax_precision' must name a floating type of 16 bits or more, not {}", type);
  return type;
}

// Computes one query at a time.
class Attender {
 public:
  Attender(const Node& node, const AttentionOperands& operands)
      : arithmetic_(node.arithmetic(operands.queries.type())),
        of_values_(node.arithmetic(operands.values.type())),
        of_softmax_(node.arithmetic(softmax_type(node, operands.queries.type()))),
        queries_(operands.queries.numbers()),
        keys_(operands.keys.numbers()),
        values_(operands.values.numbers()),
        key_count_(operands.keys.dim(2)),
        head_size_(operands.keys.dim(3)),
        value_size_(operands.values.dim(3)),
        scale_(node.has("scale") ? node.attr<float>("scale") : 1 / std::sqrt(static_cast<Real>(head_size_))),
        softcap_(node.attr<float>("softcap")) {
    if (!(scale_ >= 0) || std::isinf(scale_)) node.mark_unfair("the scale has no finite square root");
    if (!(softcap_ >= 0) || std::isinf(softcap_))
      node.mark_unfair("the text does not say what a negative or infinite softcap does");
    if (of_values_.type() != arithmetic_.type())
      node.allow_refusal("the function body cannot take V in another type than Q");
    const Real epsilon = arithmetic_.format().epsilon();
    const Real float_epsilon = float_format(ElementType::float32).epsilon();
    const bool has_exact_root = is_power_of_two(std::sqrt(scale_));
    scaling_error_ =
        4 * epsilon + kRootError * (has_exact_root ? std::min(epsilon, float_epsilon) : float_epsilon);
  }

  // `query` counts the rows of all heads of Q, and `head` the heads of all instances of K.
  Stages weigh(int64_t query, int64_t head, const std::vector<AttentionMask::Entry>& mask) const {
    Stages stages;
    std::vector<Bounded> logits;
    for (int64_t key = 0; key < key_count_; ++key) {
      const Number product(arithmetic_, score(query, head * key_count_ + key));
      const Number capped = softcap_ == 0 ? product : tanh(product / softcap_) * softcap_;
      const Bounded logit = masked(capped, mask[key]);
      stages[kProduct].push_back(product);
      stages[kCapped].push_back(capped);
      stages[kMasked].push_back(logit);
      logits.push_back(converted(logit, arithmetic_, of_softmax_));
    }
    const SoftmaxRow row(of_softmax_, std::move(logits));
    for (int64_t key = 0; key < key_count_; ++key) stages[kWeights].push_back(weight(row, key));
    return stages;
  }

  Bounded mix(const std::vector<Bounded>& weights, const std::vector<AttentionMask::Entry>& mask,
              int64_t head, int64_t column) const {
    const auto mix_in = [&](const Arithmetic& arithmetic) {
      Sum sum(arithmetic);
      Real unweighted = 0;
      for (int64_t key = 0; key < key_count_; ++key) {
        const Bounded value =
            converted(values_[(head * key_count_ + key) * value_size_ + column], of_values_, arithmetic);
        if (value.is_finite()) unweighted += value.magnitude();
        // The function body multiplies it by zero, and a fused kernel may never read it.
        if (mask[key].hidden && !value.is_finite())
          sum.add(Bounded::anything(0));
        else
          sum.add_product(converted(weights[key], arithmetic_, arithmetic), value);
      }
      const Bounded total = sum.total();
      // An online softmax divides last, so its sum has weights of up to 1 each.
      const bool may_overflow =
          2 * unweighted > std::min(arithmetic.accumulator().largest(), arithmetic.format().largest());
      return may_overflow || key_count_ == 0 ? Bounded::anything(total.value) : total;
    };
    Bounded result = mix_in(arithmetic_);
    if (of_values_.type() != arithmetic_.type())
      result.include(converted(mix_in(of_values_), of_values_, arithmetic_));
    return result;
  }

 private:
  static Bounded converted(const Bounded& x, const Arithmetic& from, const Arithmetic& to) {
    return from.type() == to.type() ? x : Number(from, x).as(to).range();
  }

  // Whether a port scales the product, Q alone, or both Q and K by the root.
  Bounded score(int64_t query, int64_t key) const {
    Sum sum(arithmetic_);
    Real products = 0;
    Real operands = 0;
    for (int64_t i = 0; i < head_size_; ++i) {
      const Bounded& q = queries_[query * head_size_ + i];
      const Bounded& k = keys_[key * head_size_ + i];
      sum.add_product(q, k);
      products += q.magnitude() * k.magnitude();
      operands += q.magnitude() + k.magnitude();
    }
    const Bounded scaled = sum.times(scale_);
    if (!scaled.has_numbers()) return scaled;
    const FloatFormat& format = arithmetic_.format();
    const Real stretch = std::max<Real>(std::fabs(scale_), 1);
    if (!(2 * stretch * std::max(products, operands) <= format.largest()))
      return Bounded::anything(scaled.value);
    const Real underflow =
        format.smallest_normal() *
        (operands * stretch + (std::fabs(scale_) < format.smallest_normal() ? products : 0));
    return widened(scaled, scaling_error_ * products * std::fabs(scale_) + underflow);
  }

  Bounded masked(const Number& score, const AttentionMask::Entry& entry) const {
    const Bounded biased = entry.bias ? score + Number(arithmetic_, arithmetic_.convert(*entry.bias)) : score;
    if (!entry.hidden) return biased;
    // Adding minus infinity then gives NaN, and skipping the key does not.
    return biased.may_be_nan || biased.high == kInfinity ? Bounded::anything(-kInfinity)
                                                         : Bounded::exactly(-kInfinity);
  }

  // With what an online softmax adds: each later key may rescale it by another exponential.
  Bounded weight(const SoftmaxRow& row, int64_t key) const {
    const Bounded probability = row.probability(key);
    if (!probability.is_finite()) return probability;
    const Real of_exp = (bits_of(of_softmax_.type()) == 16 ? 2 : 4) * of_softmax_.format().epsilon();
    const Real rescaling =
        std::expm1(static_cast<double>((row.terms() - 1) * (of_exp + arithmetic_.accumulator().epsilon())));
    return converted(widened(probability, rescaling * probability.high), of_softmax_, arithmetic_);
  }

  Arithmetic arithmetic_;
  Arithmetic of_values_;
  Arithmetic of_softmax_;
  std::vector<Bounded> queries_;
  std::vector<Bounded> keys_;
  std::vector<Bounded> values_;
  int64_t key_count_;
  int64_t head_size_;
  int64_t value_size_;
  Real scale_;
  Real softcap_;
  // Relative to the size of a score's terms.
  Real scaling_error_;
};

Expected with_rule(Expected tensor, const Rule& rule) {
  for (int64_t i = 0; i < tensor.size(); ++i) tensor.set_rule(i, rule);
  return tensor;
}

Outputs attention(const Node& node, const Inputs& in) {
  const AttentionOperands operands(node, in);
  const AttentionMask mask(node, in, operands);
  const int64_t mode = node.at_least("qk_matmul_output_mode", 0);
  require(mode <= 3, "attribute 'qk_matmul_output_mode' must be at most 3, not {}", mode);
  const Expected& q = operands.queries;
  const int64_t key_count = operands.keys.dim(2);
  const int64_t value_size = operands.values.dim(3);
  const Shape rows{q.dim(0), q.dim(1), q.dim(2)};
  check_element_count(element_count(rows));
  check_work(Real{1} * element_count(rows) * key_count * (Real{16} + q.dim(3) + value_size));

  const Attender attender(node, operands);
  Expected y(q.type(), {q.dim(0), q.dim(1), q.dim(2), value_size});
  Expected shown(q.type(), {q.dim(0), q.dim(1), q.dim(2), node.has_output(3) ? key_count : 0});
  for_each_index(rows, [&](const Index& i, int64_t query) {
    // Neighbouring query heads share a key head.
    const int64_t head = i[0] * operands.keys.dim(1) + i[1] / (q.dim(1) / operands.keys.dim(1));
    const std::vector<AttentionMask::Entry> entries = mask.row(i[0], i[1], i[2]);
    const Stages stages = attender.weigh(query, head, entries);
    for (int64_t key = 0; key < shown.dim(3); ++key) shown.set(query * key_count + key, stages[mode][key]);
    for (int64_t column = 0; column < value_size; ++column)
      y.set(query * value_size + column, attender.mix(stages[kWeights], entries, head, column));
  });
  return {in.tensor(0).rank() == 3 ? merge_attention_heads(y) : y, with_rule(operands.keys, kCache),
          with_rule(operands.values, kCache), with_rule(shown, kStage)};
}

const DefineOperator kAttention({
    .name = "Attention",
    .versions = {23, 24},
    .evaluate = attention,
    .shape_rule = {"Y has the rank of Q and the head size of V; the other outputs are 4-D, and span the past "
                   "and the new keys."},
    .value_rule = {"Attention gives softmax(softcap(scale * Q K^T) + mask) V, where a causal query i sees "
                   "the keys up to past length + i."},
});

}  // namespace
}  // namespace opcert
