#include <algorithm>
#include <cmath>
#include <numbers>

#include "conformance/mutants/ports/mutant.h"

// Attention, LinearAttention and RotaryEmbedding.
namespace opcert::mutants {
namespace {

using enum ElementType;
using Row = std::vector<Real>;

// Of element [batch, head, position, 0] of a 3-D or 4-D tensor.
int64_t row_start(const Tensor& tensor, int64_t heads, int64_t batch, int64_t head, int64_t position) {
  if (tensor.rank() == 4) return ((batch * heads + head) * tensor.dim(2) + position) * tensor.dim(3);
  return (batch * tensor.dim(1) + position) * tensor.dim(2) + head * (tensor.dim(2) / heads);
}

Row row_of(const Tensor& tensor, int64_t heads, int64_t batch, int64_t head, int64_t position) {
  Row row(tensor.rank() == 4 ? tensor.dim(3) : tensor.dim(2) / heads);
  for (size_t i = 0; i < row.size(); ++i)
    row[i] = tensor.real(row_start(tensor, heads, batch, head, position) + i);
  return row;
}

Real dot(const Row& a, const Row& b, const FloatFormat& format) {
  Real sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum = format.round(sum + format.round(a[i] * b[i]));
  return sum;
}

Row scaled(Row row, Real factor, const FloatFormat& format) {
  for (Real& x : row) x = format.round(x * format.round(factor));
  return row;
}

// All masks together, [batch, heads, queries, keys]: what the reference makes of scores of 0.
Tensor attention_bias(Call call) {
  map_elements(operand(call, 0), [](Real) { return 0; });
  node_of(call).outputs.resize(4);
  node_of(call).outputs[3] = "bias";
  node_of(call).set("qk_matmul_output_mode", int64_t{2});
  call.model.outputs = {{.name = "bias"}};
  return nominal_outputs(call.model, call.inputs)[0].tensor;
}

struct Variant {
  bool online = false;
  bool scales_by_roots = false;
  bool caps_after_the_mask = false;
  bool tiles_heads = false;
  bool guards_hidden_start = true;
  ElementType multiplier = undefined;
};

Row online_mix(const Row& logits, const std::vector<Row>& values, const FloatFormat& format,
               const FloatFormat& soft, bool guarded) {
  const auto exponential = [&](Real x) {
    return soft.round(std::exp2(soft.round(soft.round(x) * soft.round(std::numbers::log2e_v<Real>))));
  };
  Row sums(values[0].size());
  Real largest = -kInfinity;
  Real total = 0;
  for (size_t key = 0; key < logits.size(); ++key) {
    if (guarded && logits[key] == -kInfinity) continue;
    const Real next = std::max(largest, logits[key]);
    const Real shrinking = exponential(largest - next);
    const Real weight = exponential(logits[key] - next);
    total = soft.round(soft.round(total * shrinking) + weight);
    for (size_t i = 0; i < sums.size(); ++i)
      sums[i] = format.round(format.round(sums[i] * shrinking) + format.round(weight) * values[key][i]);
    largest = next;
  }
  return scaled(sums, 1 / total, format);
}

Row plain_mix(Row logits, const std::vector<Row>& values, const FloatFormat& format,
              const FloatFormat& soft) {
  const Real largest = std::ranges::max(logits);
  for (Real& x : logits) x = soft.round(std::exp(soft.round(x - largest)));
  const Real total = dot(logits, Row(logits.size(), 1), soft);
  Row sums(values[0].size());
  for (size_t key = 0; key < logits.size(); ++key) {
    const Row terms = scaled(values[key], soft.round(logits[key] / total), format);
    for (size_t i = 0; i < sums.size(); ++i) sums[i] = format.round(sums[i] + terms[i]);
  }
  return sums;
}

Real logit(Call& call, const Variant& variant, const Row& query, const Row& key, Real bias) {
  const FloatFormat& format = float_format(operand(call, 0).type());
  const FloatFormat& multiplier = variant.multiplier == undefined ? format : float_format(variant.multiplier);
  const float scale = attribute(call, "scale", 1 / std::sqrt(static_cast<float>(query.size())));
  const Real root = variant.scales_by_roots ? std::sqrt(scale) : 1;
  Real score = dot(scaled(query, root, multiplier), scaled(key, root, multiplier), format);
  if (!variant.scales_by_roots) score = format.round(score * format.round(scale));
  const Real cap = attribute(call, "softcap", 0.0F);
  const auto capped = [&](Real x) {
    return cap == 0 ? x : format.round(cap * format.round(std::tanh(format.round(x / cap))));
  };
  return variant.caps_after_the_mask ? capped(score + bias) : format.round(capped(score) + bias);
}

// Computes Y with every step rounded to its type.
Run attending(const Variant& variant) {
  return altering([variant](Call& call, Value& output) {
    const Tensor bias = attention_bias(call);
    const FloatFormat& format = float_format(output.tensor.type());
    const FloatFormat& soft = float_format(static_cast<ElementType>(
        attribute(call, "softmax_precision", static_cast<int64_t>(output.tensor.type()))));
    const int64_t query_heads = bias.dim(1);
    const int64_t heads = attribute(call, "kv_num_heads", operand(call, 1).dim(1));
    const int64_t past = find_operand(call, 4) == nullptr ? 0 : operand(call, 4).dim(2);
    for_each_index({bias.dim(0), query_heads, bias.dim(2)}, [&](const Index& i, int64_t row) {
      const int64_t head = variant.tiles_heads ? i[1] % heads : i[1] / (query_heads / heads);
      const Row query = row_of(operand(call, 0), query_heads, i[0], i[1], i[2]);
      Row logits;
      std::vector<Row> values;
      for (int64_t key = 0; key < bias.dim(3); ++key) {
        const auto cached = [&](size_t input) {
          return row_of(operand(call, key < past ? input + 3 : input), heads, i[0], head,
                        key < past ? key : key - past);
        };
        logits.push_back(
            soft.round(logit(call, variant, query, cached(1), bias.real(row * bias.dim(3) + key))));
        values.push_back(cached(2));
      }
      const Row y = variant.online ? online_mix(logits, values, format, soft, variant.guards_hidden_start)
                                   : plain_mix(logits, values, format, soft);
      for (size_t j = 0; j < y.size(); ++j)
        output.tensor.set_real(row_start(output.tensor, query_heads, i[0], i[1], i[2]) + j, y[j]);
    });
  });
}

void scale_by_the_value_size(Call& call) {
  const Tensor& v = operand(call, 2);
  const int64_t size = v.rank() == 4 ? v.dim(3) : v.dim(2) / attribute<int64_t>(call, "kv_num_heads", 1);
  node_of(call).set("scale", attribute(call, "scale", 1 / std::sqrt(static_cast<float>(size))));
}

void drop_the_mask_if_causal(Call& call) {
  if (attribute<int64_t>(call, "is_causal", 0) == 1 && find_operand(call, 3) != nullptr)
    node_of(call).inputs[3].clear();
}

void share_the_first_decay(Call& call) {
  Tensor* decay = find_operand(call, 4);
  if (decay == nullptr) return;
  const int64_t per_head = decay->dim(2) / attribute<int64_t>(call, "kv_num_heads", 1);
  for (int64_t i = 0; i < decay->size(); ++i) decay->set_real(i, decay->real(i - i % per_head));
}

// One head of LinearAttention as a single chunk: each step reads the earlier writes, and never a new state.
class Chunk {
 public:
  Chunk(Call& call, int64_t batch, int64_t head)
      : call_(call),
        format_(float_format(operand(call, 0).type())),
        batch_(batch),
        head_(head),
        heads_(attribute<int64_t>(call, "kv_num_heads", 1)) {}

  void write(int64_t step) {
    const Row key = input(1, step);
    Row logarithm = logarithms_.empty() ? Row(key.size()) : logarithms_.back();
    const Row decay = find_operand(call_, 4) == nullptr ? Row{0} : input(4, step);
    for (size_t i = 0; i < key.size(); ++i)
      logarithm[i] = format_.round(logarithm[i] + decay[i % decay.size()]);
    logarithms_.push_back(logarithm);
    Row written = input(2, step);
    if (const Tensor* beta = find_operand(call_, 5)) {
      const Row known = read(key, written.size());
      for (size_t j = 0; j < written.size(); ++j) written[j] = format_.round(written[j] - known[j]);
      written = scaled(written, row_of(*beta, beta->dim(2), batch_, head_ % beta->dim(2), step)[0], format_);
    }
    keys_.push_back(key);
    writes_.push_back(written);
  }

  Row read(const Row& vector, size_t size) const {
    const auto decayed = [&](const Row& since) {
      Row result = vector;
      for (size_t i = 0; i < result.size(); ++i)
        result[i] = format_.round(result[i] *
                                  format_.round(std::exp(format_.round(logarithms_.back()[i] - since[i]))));
      return result;
    };
    Row sums(size);
    const auto add = [&](const Row& row, Real weight) {
      for (size_t j = 0; j < size; ++j) sums[j] = format_.round(sums[j] + format_.round(weight * row[j]));
    };
    for (size_t step = keys_.size(); step-- > 0;)
      add(writes_[step], dot(decayed(logarithms_[step]), keys_[step], format_));
    const Row from_start = decayed(Row(vector.size()));
    for (size_t i = 0; i < vector.size() && find_operand(call_, 3) != nullptr; ++i)
      add(input(3, i), from_start[i]);
    return sums;
  }

 private:
  Row input(size_t index, int64_t position) const {
    return row_of(operand(call_, index), heads_, batch_, head_, position);
  }

  Call& call_;
  const FloatFormat& format_;
  int64_t batch_;
  int64_t head_;
  int64_t heads_;
  std::vector<Row> logarithms_;
  std::vector<Row> keys_;
  std::vector<Row> writes_;
};

void attend_in_one_chunk(Call& call, Value& output) {
  Tensor& y = output.tensor;
  const auto heads = attribute<int64_t>(call, "q_num_heads", 1);
  const float given = attribute(call, "scale", 0.0F);
  for_each_index({y.dim(0), heads}, [&](const Index& i, int64_t) {
    Chunk chunk(call, i[0], i[1] / (heads / attribute<int64_t>(call, "kv_num_heads", 1)));
    for (int64_t step = 0; step < y.dim(1); ++step) {
      chunk.write(step);
      const Row query = row_of(operand(call, 0), heads, i[0], i[1], step);
      const float scale = given != 0 ? given : 1 / std::sqrt(static_cast<float>(query.size()));
      const Row row = chunk.read(scaled(query, scale, float_format(y.type())), y.dim(2) / heads);
      for (size_t j = 0; j < row.size(); ++j) y.set_real(row_start(y, heads, i[0], i[1], step) + j, row[j]);
    }
  });
}

void share_the_first_positions(Call& call) {
  Tensor* positions = find_operand(call, 3);
  for (int64_t i = 0; positions != nullptr && i < positions->size(); ++i)
    positions->set_integer(i, positions->integer(i % positions->dim(1)));
}

const DefineMutants<Kind::wrong> kWrong({
    {"attention-caps-after-the-mask", "Attention", attending({.caps_after_the_mask = true}), "float16", "23"},
    {"attention-tiles-the-key-heads", "Attention", attending({.tiles_heads = true}), "bfloat16", "23"},
    {"attention-online-softmax-trips-on-left-padding", "Attention",
     attending({.online = true, .guards_hidden_start = false}), "float", "23"},
    {"attention-multiplies-in-float16", "Attention", attending({.multiplier = float16}), "float", "23"},
    {"attention-scales-by-the-value-size", "Attention", misreading(scale_by_the_value_size), "bfloat16",
     "23"},
    {"attention-drops-the-mask-if-causal", "Attention", misreading(drop_the_mask_if_causal), "float", "24"},
    {"attention-shows-the-mask-in-mode-1", "Attention",
     mistaking("qk_matmul_output_mode", int64_t{1}, int64_t{2}), "float", "24"},
    {"attention-ignores-the-valid-lengths", "Attention", misreading([](Call& call) {
       if (find_operand(call, 6) != nullptr) node_of(call).inputs.pop_back();
     }),
     "float", "24"},
    {"linearattention-shares-the-first-decay", "LinearAttention", misreading(share_the_first_decay),
     "bfloat16", "27"},
    {"linearattention-does-not-scale-by-default", "LinearAttention", mistaking("scale", 0.0F, 1.0F),
     "float16", "27"},
    {"rotaryembedding-never-interleaves", "RotaryEmbedding", ignoring("interleaved"), "float", "23"},
    {"rotaryembedding-shares-the-first-positions", "RotaryEmbedding", misreading(share_the_first_positions),
     "float", "23"},
});

const DefineMutants<Kind::right> kRight({
    {"attention-online-softmax-scaling-the-product", "Attention", attending({.online = true}),
     "float,float16,bfloat16,double", "24"},
    {"attention-function-body-scaling-by-roots", "Attention", attending({.scales_by_roots = true}),
     "float,float16,bfloat16,double", "24"},
    {"linearattention-in-one-chunk", "LinearAttention", altering(attend_in_one_chunk),
     "float,float16,bfloat16", "27"},
});

}  // namespace
}  // namespace opcert::mutants
