#include "reference/engine/operator.h"

namespace opcert {
namespace {

enum LinearAttentionInput : size_t { kQuery, kKey, kValue, kPastState, kDecay, kBeta };

struct Sizes {
  int64_t batch, steps, query_heads, heads, key_size, value_size;
};

// Every result is a polynomial in the inputs and the decays, and a chunk-parallel port adds up the same
// monomials in another order. So its error is at most what rounding can add to the sum of their magnitudes.
struct Tracked {
  Real value = 0;
  Real size = 0;
  Real size_with_errors = 0;

  Tracked operator+(const Tracked& other) const {
    return {value + other.value, size + other.size, size_with_errors + other.size_with_errors};
  }
  Tracked operator-(const Tracked& other) const {
    return *this + Tracked{-other.value, other.size, other.size_with_errors};
  }
  Tracked operator*(const Tracked& other) const {
    return {value * other.value, size * other.size, size_with_errors * other.size_with_errors};
  }
};

int64_t head_size(const Expected& packed, int64_t heads, std::string_view name) {
  require(packed.dim(2) % heads == 0, "the last axis of '{}', of length {}, cannot form {} heads", name,
          packed.dim(2), heads);
  return packed.dim(2) / heads;
}

Sizes checked_sizes(const Node& node, const Inputs& in) {
  const Expected& query = in.tensor(kQuery);
  for (const LinearAttentionInput input : {kQuery, kKey, kValue, kDecay, kBeta}) {
    if (!in.has(input)) continue;
    const Expected& packed = in.tensor(input);
    require(packed.rank() == 3 && packed.dim(0) == query.dim(0) && packed.dim(1) == query.dim(1),
            "'{}' must have rank 3, and the batch size and length of 'query'",
            node.schema().inputs[input].name);
  }
  Sizes n{.batch = query.dim(0),
          .steps = query.dim(1),
          .query_heads = node.at_least("q_num_heads", 1),
          .heads = node.at_least("kv_num_heads", 1)};
  require(n.query_heads % n.heads == 0, "{} query heads cannot share {} key heads", n.query_heads, n.heads);
  n.key_size = head_size(query, n.query_heads, "query");
  n.value_size = head_size(in.tensor(kValue), n.heads, "value");
  require(head_size(in.tensor(kKey), n.heads, "key") == n.key_size,
          "'key' must have the head size of 'query'");
  const Shape state{n.batch, n.heads, n.key_size, n.value_size};
  if (in.has(kPastState))
    require(in.tensor(kPastState).shape() == state, "'past_state' must have shape {}", to_text(state));
  if (in.has(kDecay))
    require(in.tensor(kDecay).dim(2) == n.heads || in.tensor(kDecay).dim(2) == n.heads * n.key_size,
            "'decay' must have one entry for each head, or for each element of a key");
  if (in.has(kBeta))
    require(in.tensor(kBeta).dim(2) == n.heads || in.tensor(kBeta).dim(2) == 1,
            "'beta' must have one entry for each head, or one for all");
  return n;
}

void check_rule(const Node& node, const Inputs& in) {
  const std::string& rule = node.one_of("update_rule", {"linear", "gated", "delta", "gated_delta"});
  require(in.has(kDecay) == rule.starts_with("gated"), "the rule '{}' {} 'decay'", rule,
          in.has(kDecay) ? "takes no" : "needs");
  require(in.has(kBeta) == rule.ends_with("delta"), "the rule '{}' {} 'beta'", rule,
          in.has(kBeta) ? "takes no" : "needs");
  if (node.attr<int64_t>("chunk_size") < 1)
    node.allow_refusal("`chunk_size` is only a hint, but no chunk has that size");
}

// The state of one key head of one instance, from step to step.
class Recurrence {
 public:
  Recurrence(const Node& node, const Inputs& in, const Sizes& sizes, ElementType state_type, int64_t batch,
             int64_t head)
      : in_(in), n_(sizes), batch_(batch), head_(head), state_(sizes.key_size * sizes.value_size) {
    // A port may compute in the type of either.
    for (const ElementType type : {in.tensor(kQuery).type(), state_type}) {
      const Arithmetic arithmetic = node.arithmetic(type);
      for (const FloatFormat* format :
           {&arithmetic.format(), &arithmetic.accumulator(), &arithmetic.multiplier_inputs()}) {
        epsilon_ = std::max(epsilon_, format->epsilon());
        underflow_ = std::max(underflow_, format->smallest_normal());
        largest_ = std::min(largest_, format->largest());
      }
      sum_epsilon_ = std::max(sum_epsilon_, arithmetic.accumulator().epsilon());
    }
    chunk_error_ = chunk_error();
    const int64_t start = (batch * n_.heads + head) * std::ssize(state_);
    for (int64_t i = 0; i < std::ssize(state_) && in.has(kPastState); ++i)
      state_[i] = read(in.tensor(kPastState).number(start + i));
  }

  void update(int64_t step) {
    std::vector<Tracked> key(n_.key_size);
    for (int64_t i = 0; i < n_.key_size; ++i) {
      key[i] = read(entry(kKey, step, head_ * n_.key_size + i));
      if (!in_.has(kDecay)) continue;
      const Tracked factor = exponential(decay(step, i));
      for (int64_t j = 0; j < n_.value_size; ++j) at(i, j) = rounded(factor * at(i, j), epsilon_);
    }
    for (int64_t j = 0; j < n_.value_size; ++j) {
      Tracked written = read(entry(kValue, step, head_ * n_.value_size + j));
      if (in_.has(kBeta)) {
        const Tracked beta = read(entry(kBeta, step, in_.tensor(kBeta).dim(2) == 1 ? 0 : head_));
        written = rounded(beta * (written - retrieved(key, j)), 2 * epsilon_);
      }
      for (int64_t i = 0; i < n_.key_size; ++i)
        at(i, j) = rounded(at(i, j) + rounded(key[i] * written, epsilon_), epsilon_);
    }
  }

  std::vector<Tracked> output(int64_t step, int64_t query_head, Real scale) {
    std::vector<Tracked> query(n_.key_size);
    for (int64_t i = 0; i < n_.key_size; ++i)
      query[i] = read(entry(kQuery, step, query_head * n_.key_size + i));
    // The default is a root and a reciprocal in float.
    const Tracked factor =
        rounded(read(Bounded::exactly(scale)), epsilon_ + 8 * float_format(ElementType::float32).epsilon());
    std::vector<Tracked> results(n_.value_size);
    for (int64_t j = 0; j < n_.value_size; ++j) results[j] = rounded(factor * retrieved(query, j), epsilon_);
    return results;
  }

  Tracked final_state(int64_t i) { return rounded(state_[i], chunk_error_); }

  // A chunk mixes its steps in matrix products, so one overflow or NaN may reach them all.
  Bounded bound(const Tracked& x) const {
    if (overflows_) return Bounded::anything(x.value);
    Bounded result = Bounded::around(x.value, x.size_with_errors - x.size);
    result.term_size = static_cast<double>(x.size);
    return result;
  }

 private:
  Tracked& at(int64_t i, int64_t j) { return state_[i * n_.value_size + j]; }

  Bounded entry(LinearAttentionInput input, int64_t step, int64_t column) const {
    const Expected& packed = in_.tensor(input);
    return packed.number((batch_ * n_.steps + step) * packed.dim(2) + column);
  }

  Bounded decay(int64_t step, int64_t i) const {
    return entry(kDecay, step, in_.tensor(kDecay).dim(2) == n_.heads ? head_ : head_ * n_.key_size + i);
  }

  // A chunk sums over its steps, and takes the decay between two of them from a running sum of logarithms.
  Real chunk_error() const {
    Real logarithms = 0;
    for (int64_t step = 0; step < n_.steps && in_.has(kDecay); ++step) {
      Real largest = 0;
      for (int64_t i = 0; i < n_.key_size; ++i) largest = std::max(largest, decay(step, i).magnitude());
      logarithms += largest;
    }
    return n_.steps * (1 + logarithms) * sum_epsilon_;
  }

  Tracked rounded(Tracked x, Real relative_error) {
    // At least exp(relative_error), which bounds any chain of roundings that add up to it.
    const Real growth =
        relative_error <= 1 ? 1 + relative_error * (1 + relative_error) : std::exp(relative_error);
    if (x.size_with_errors != 0) x.size_with_errors = x.size_with_errors * growth + underflow_;
    overflows_ |= !(x.size_with_errors <= largest_);
    return x;
  }

  Tracked read(const Bounded& x) {
    return rounded({x.value, std::fabs(x.value), std::fabs(x.value) + x.radius()}, 0);
  }

  Tracked exponential(const Bounded& x) {
    const Real value = std::exp(x.value);
    overflows_ |= !x.is_finite();
    const bool is_half = epsilon_ > float_format(ElementType::float32).epsilon();
    return rounded({value, value, value + underflow_},
                   x.radius() + epsilon_ * ((is_half ? 2 : 4) + 2 * x.magnitude()));
  }

  // Column j of vector^T S.
  Tracked retrieved(const std::vector<Tracked>& vector, int64_t j) {
    Tracked sum;
    for (int64_t i = 0; i < n_.key_size; ++i) sum = sum + rounded(vector[i] * at(i, j), 0);
    return rounded(sum, epsilon_ + n_.key_size * sum_epsilon_ + chunk_error_);
  }

  const Inputs& in_;
  Sizes n_;
  int64_t batch_;
  int64_t head_;
  std::vector<Tracked> state_;
  Real epsilon_ = 0;
  Real sum_epsilon_ = 0;
  Real chunk_error_ = 0;
  Real underflow_ = 0;
  Real largest_ = kInfinity;
  bool overflows_ = false;
};

void run_head(Recurrence& recurrence, const Sizes& n, Real scale, const Index& head, Expected& output,
              Expected& state) {
  const int64_t group = n.query_heads / n.heads;
  std::vector<std::pair<int64_t, Tracked>> results;
  for (int64_t step = 0; step < n.steps; ++step) {
    recurrence.update(step);
    for (int64_t query_head = head[1] * group; query_head < (head[1] + 1) * group; ++query_head) {
      int64_t offset = ((head[0] * n.steps + step) * n.query_heads + query_head) * n.value_size;
      for (const Tracked& result : recurrence.output(step, query_head, scale))
        results.emplace_back(offset++, result);
    }
  }
  for (const auto& [offset, result] : results) output.set(offset, recurrence.bound(result));
  const int64_t size = n.key_size * n.value_size;
  for (int64_t i = 0; i < size; ++i)
    state.set((head[0] * n.heads + head[1]) * size + i, recurrence.bound(recurrence.final_state(i)));
}

Outputs linear_attention(const Node& node, const Inputs& in) {
  check_rule(node, in);
  const Sizes n = checked_sizes(node, in);
  const ElementType type = in.tensor(kQuery).type();
  if (n.key_size == 0) raise<NoExpectation>("the text does not consider keys without elements");
  Expected state(in.has(kPastState) ? in.tensor(kPastState).type() : type,
                 {n.batch, n.heads, n.key_size, n.value_size});
  Expected output(type, {n.batch, n.steps, n.query_heads, n.value_size});
  check_work(Real{8} * output.size() * n.key_size);
  const float given = node.attr<float>("scale");
  const Real scale = given != 0 ? given : 1 / std::sqrt(static_cast<Real>(n.key_size));
  if (state.size() > 0) {
    for_each_index({n.batch, n.heads}, [&](const Index& head, int64_t) {
      Recurrence recurrence(node, in, n, state.type(), head[0], head[1]);
      run_head(recurrence, n, scale, head, output, state);
    });
  }
  return {output.reshaped({n.batch, n.steps, n.query_heads * n.value_size}), state};
}

const DefineOperator kLinearAttention({
    .name = "LinearAttention",
    .versions = {27},
    .evaluate = linear_attention,
    .shape_rule = {"The output is [B, T, H_q * d_v], and the state [B, H_kv, d_k, d_v] in the type of "
                   "`past_state`, or else of `query`."},
    .value_rule = {"Each step decays the state, writes k and v into it as `update_rule` says, and then gives "
                   "scale * q^T S."},
});

}  // namespace
}  // namespace opcert
