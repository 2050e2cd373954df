#include <algorithm>
#include <cmath>

#include "conformance/cases/common/strategies.h"

// Attention, LinearAttention and RotaryEmbedding.
namespace opcert {
namespace {

using enum ElementType;

struct Sizes {
  int64_t batch, heads, query_heads, queries, keys, past, head_size, value_size;
  bool packed;

  Shape shape(int64_t head_count, int64_t length, int64_t size) const {
    return packed ? Shape{batch, length, head_count * size} : Shape{batch, head_count, length, size};
  }
};

Sizes small_sizes(Draft& draft) {
  const bool narrow = draft.type() == bfloat16;
  Sizes n{.batch = draft.between("batch", 1, 2), .heads = draft.between("heads", 1, 3)};
  n.query_heads = n.heads * draft.between("group", 1, n.heads == 3 ? 2 : 3);
  n.queries = draft.between("queries", 1, 4);
  n.keys = draft.between("keys", 1, narrow ? 4 : 5);
  n.head_size = draft.between("head size", 1, narrow ? 3 : 5);
  n.value_size = draft.one_in("same value size", 2) ? n.head_size : draft.between("value size", 1, 4);
  if (draft.is(Theme::empty)) (draft.one_in("no queries", 2) ? n.queries : n.batch) = 0;
  return n;
}

// Only the value size is in no sum, so in bfloat16 it is the only one that can be long.
void lengthen_one_size(Draft& draft, Sizes& n, int64_t& steps) {
  const int64_t which = draft.between("long size", 0, draft.type() == bfloat16 ? 0 : 2);
  const int64_t length = draft.tail_length();
  (which == 0   ? n.value_size
   : which == 1 ? n.head_size
                : steps) = which > 0 && draft.type() == float16 ? std::min<int64_t>(length, 17) : length;
  n.query_heads = n.query_heads > n.heads ? 2 : 1;
  n.heads = 1;
}

Sizes attention_sizes(Draft& draft) {
  Sizes n = small_sizes(draft);
  n.packed = draft.one_in("3-D", 2);
  if (draft.is(Theme::tails)) lengthen_one_size(draft, n, n.keys);
  if (draft.is(Theme::typical)) {
    n.head_size = n.value_size = draft.type() == bfloat16 ? 4 : 8;
    n.keys = n.queries;
  }
  if (draft.is(Theme::large)) {
    // Several blocks of a fused kernel, each way.
    n = {.batch = 1, .heads = 1, .query_heads = 2, .head_size = 4, .value_size = 4, .packed = n.packed};
    n.queries = draft.between("queries", 65, 70);
    n.keys = draft.type() == bfloat16 ? 4 : draft.between("keys", 65, bits_of(draft.type()) == 16 ? 70 : 140);
  }
  return n;
}

ElementType softmax_precision(Draft& draft) {
  // A softmax in bfloat16 has a wide bound, so most such cases ask for float.
  if (draft.one_in("own precision", draft.type() == bfloat16 ? 4 : 2)) return draft.type();
  const ElementType type = draft.one_in("other precision", 4)
                               ? draft.pick("softmax_precision", {float64, float16, bfloat16})
                               : float32;
  draft.attribute("softmax_precision", static_cast<int64_t>(type));
  return type;
}

// Each row leaves one of its first `sure_columns` keys visible, since a query that sees none is open.
Tensor attention_mask(Draft& draft, const Shape& shape, int64_t sure_columns) {
  const ElementType type = draft.one_in("numeric mask", 2)
                               ? (draft.one_in("mask of another type", 8) ? float32 : draft.type())
                               : boolean;
  Tensor mask = type == boolean ? Tensor(boolean, shape) : uniform(draft, "bias", type, shape, -2, 2);
  const Real hidden =
      type == boolean
          ? 0
          : draft.pick<Real>("hidden", {-kInfinity, -kInfinity, -10000, -float_format(type).largest()});
  const uint64_t rarity = draft.pick<uint64_t>("hidden one in", {3, 2, 100});
  const int64_t columns = shape.empty() ? 1 : shape.back();
  Random random = draft.random("mask");
  for (int64_t start = 0; start < mask.size(); start += columns) {
    const int64_t visible = random.between(0, std::min(columns, sure_columns) - 1);
    for (int64_t column = 0; column < columns; ++column) {
      if (column != visible && random.below(rarity) == 0)
        mask.set_real(start + column, hidden);
      else if (type == boolean)
        mask.set_real(start + column, 1);
    }
  }
  return mask;
}

Shape mask_shape(Draft& draft, const Sizes& n, int64_t columns) {
  Shape shape{n.batch, n.query_heads, n.queries, columns};
  for (size_t axis = 0; axis < 3; ++axis) {
    if (draft.one_in("stretched axis", axis == 2 ? 4 : 2)) shape[axis] = 1;
  }
  if (draft.one_in("one column", 12)) shape[3] = 1;
  shape.erase(shape.begin(),
              shape.begin() + draft.pick<int64_t>("missing axes", {0, 2, 1, 0, 2, 0, 1, 2, 3}));
  return shape;
}

// The inputs after V.
void mask_and_cache(Draft& draft, const Sizes& n, bool has_past,
                    const std::function<Tensor(const Shape&)>& key_data,
                    const std::function<Tensor(const Shape&)>& value_data) {
  const bool is_causal = draft.optional_flag("is_causal");
  const int64_t total = n.past + n.keys;
  const int64_t columns = draft.version() >= 24 && total > 2 && draft.one_in("short mask", 3)
                              ? draft.between("mask length", 2, total - 1)
                              : total;
  std::vector<int64_t> lengths;
  const bool has_lengths =
      draft.version() >= 24 && !has_past && draft.node().outputs.size() == 1 && draft.one_in("padded", 2);
  for (int64_t i = 0; has_lengths && i < n.batch; ++i)
    lengths.push_back(draft.between("valid keys", 1, columns));

  int64_t sure_columns = is_causal ? n.past + 1 : total;
  for (const int64_t length : lengths) sure_columns = std::min(sure_columns, length);
  if (gives_input(draft, "attn_mask"))
    draft.input(attention_mask(draft, mask_shape(draft, n, columns), sure_columns));
  if (has_past) {
    draft.input(key_data({n.batch, n.heads, n.past, n.head_size}));
    draft.input(value_data({n.batch, n.heads, n.past, n.value_size}));
  } else if (has_lengths) {
    draft.omit_input();
    draft.omit_input();
    draft.input(Tensor::list(int64, lengths));
  }
  trim_omitted_inputs(draft);
}

// Where the weights are loosely bounded, most values are 0, so that a result shows few weights and no others.
Tensor attention_values(Draft& draft, ElementType type, const Shape& shape, bool sparse) {
  Tensor values = draft.filled("V", type, shape, Fill::ordinary);
  Random random = draft.random("zeros");
  for (int64_t i = 0; sparse && i < values.size(); ++i) {
    if (random.below(3) != 0) values.set_real(i, 0);
  }
  return values;
}

// Returns the size for the elements of Q and K.
Real score_attributes(Draft& draft, const Sizes& n, bool is_coarse) {
  if (draft.one_in("scaled", 2))
    draft.attribute("scale", draft.pick("scale", {0.25F, 1.0F, 0.3F, 0.7F, 0.02F, 0.25F, 0.0F}));
  if (draft.one_in("softcap given", 3))
    draft.attribute("softcap", draft.pick("softcap", {0.5F, 1.0F, is_coarse ? 0.25F : 30.0F, 0.0F}));
  if (n.packed) {
    draft.attribute("q_num_heads", n.query_heads);
    draft.attribute("kv_num_heads", n.heads);
  }
  // Large scores overflow exp() unless their maximum is subtracted first.
  return is_coarse ? 1.25L : draft.type() != float16 && draft.one_in("large scores", 5) ? 16 : 2;
}

void attention(Draft& draft) {
  Sizes n = attention_sizes(draft);
  const ElementType precision = softmax_precision(draft);
  const ElementType value_type = !draft.is(Theme::typical) && draft.one_in("V of another type", 12)
                                     ? draft.type_for("T2")
                                     : draft.type();
  const bool is_coarse = draft.type() == bfloat16 || precision == bfloat16 || value_type == bfloat16;
  if (is_coarse) n.keys = std::min<int64_t>(n.keys, 4);
  const bool has_past = draft.one_in("past", 3);
  n.past = has_past ? draft.between("past length", 0, is_coarse ? 2 : 4) : 0;
  const Real size = score_attributes(draft, n, is_coarse);
  const auto key_data = [&](const Shape& shape) {
    return uniform(draft, "K", draft.type(), shape, -size, size);
  };
  const auto value_data = [&](const Shape& shape) {
    return attention_values(draft, value_type, shape, is_coarse);
  };
  draft.input(uniform(draft, "Q", draft.type(), n.shape(n.query_heads, n.queries, n.head_size), -size, size));
  draft.input(key_data(n.shape(n.heads, n.keys, n.head_size)));
  draft.input(value_data(n.shape(n.heads, n.keys, n.value_size)));

  const bool has_present = has_past != draft.one_in("cache on one side", 8);
  for (int i = 0; has_present && i < 2; ++i) draft.output();
  mask_and_cache(draft, n, has_past, key_data, value_data);
  // ONNX's shape inference forgets the past in this output unless there is a present.
  if ((has_past && !has_present) || !draft.one_in("qk_matmul_output", 2)) return;
  for (int i = 0; !has_present && i < 2; ++i) draft.omit_output();
  draft.output();
  draft.optional_attribute<int64_t>("qk_matmul_output_mode", {0, 1, 2, 3, 2, 3});
}

// The bound grows with every step, so the narrow types get few.
Sizes linear_sizes(Draft& draft, ElementType coarsest) {
  Sizes n = small_sizes(draft);
  n.packed = true;
  if (draft.is(Theme::tails)) lengthen_one_size(draft, n, n.queries);
  if (coarsest != float32) n.queries = std::min<int64_t>(n.queries, coarsest == bfloat16 ? 2 : 5);
  if (coarsest != float32) n.head_size = std::min<int64_t>(n.head_size, coarsest == bfloat16 ? 2 : 17);
  return n;
}

void linear_attention(Draft& draft) {
  const ElementType type = draft.type();
  const bool has_past = draft.one_in("past", 2);
  const ElementType state_type = !has_past || draft.one_in("state in own type", 2) ? type
                                 : draft.one_in("any state type", 3)               ? draft.type_for("S")
                                                                                   : float32;
  const Sizes n = linear_sizes(draft, state_type == float32 || type == bfloat16 ? type : state_type);
  const auto rule =
      draft.optional_attribute<std::string>("update_rule", {"linear", "gated", "delta", "gated_delta"});
  draft.attribute("q_num_heads", n.query_heads);
  draft.attribute("kv_num_heads", n.heads);
  draft.optional_attribute<float>("scale", {0, 1, 0.3F});
  draft.optional_attribute<int64_t>("chunk_size", {1, 2, 3, 16});

  // Keys have at most unit length, as the delta rules want, and less in a long run, whose bound would
  // explode.
  const Real key_size = (n.queries > 8 ? 0.5L : 1) / std::sqrt(static_cast<Real>(n.head_size));
  draft.input(uniform(draft, "query", type, n.shape(n.query_heads, n.queries, n.head_size), -2, 2));
  draft.input(uniform(draft, "key", type, n.shape(n.heads, n.queries, n.head_size), -key_size, key_size));
  draft.input(uniform(draft, "value", type, n.shape(n.heads, n.queries, n.value_size), -4, 4));
  if (has_past)
    draft.input(
        uniform(draft, "past_state", state_type, {n.batch, n.heads, n.head_size, n.value_size}, -2, 2));
  else
    draft.omit_input();
  if (rule.starts_with("gated")) {
    const int64_t per_head = draft.one_in("decay for each element", 2) ? n.head_size : 1;
    draft.input(uniform(draft, "decay", type, n.shape(n.heads, n.queries, per_head), -1, 0));
  } else {
    draft.omit_input();
  }
  if (rule.ends_with("delta")) {
    const int64_t rates = draft.one_in("one beta", 3) ? 1 : n.heads;
    draft.input(uniform(draft, "beta", type, n.shape(rates, n.queries, 1), 0, 1));
  }
  trim_omitted_inputs(draft);
  draft.output();
}

void rotary_embedding(Draft& draft) {
  Sizes n = small_sizes(draft);
  n.packed = draft.one_in("3-D", 2);
  const int64_t head_pairs = draft.is(Theme::tails)   ? draft.tail_length()
                             : draft.is(Theme::large) ? 32
                                                      : draft.between("pairs", 1, 4);
  if (draft.is(Theme::tails)) n.queries = std::min<int64_t>(n.queries, 2);
  if (draft.is(Theme::large)) n.queries = 400 / (n.batch * n.heads);
  const int64_t pairs =
      draft.one_in("partial", 2) ? draft.between("rotated pairs", 1, head_pairs) : head_pairs;
  draft.attribute_or_default("rotary_embedding_dim",
                             pairs < head_pairs || draft.one_in("full size is named", 3) ? 2 * pairs : 0);
  draft.suggest_wrong_value("rotary_embedding_dim", 2 * head_pairs + 2);
  draft.optional_flag("interleaved");
  if (n.packed || draft.one_in("num_heads beside 4-D", 4)) draft.attribute("num_heads", n.heads);

  const Shape shape = n.shape(n.heads, n.queries, 2 * head_pairs);
  draft.input(draft.is(Theme::special) ? draft.filled("X", draft.type(), shape, Fill::few_special)
                                       : draft.numbers("X", shape));
  const bool has_positions = draft.one_in("position_ids", 2);
  const int64_t rows = draft.between("cached positions", 1, 9);
  const Shape cache = has_positions ? Shape{rows, pairs} : Shape{n.batch, n.queries, pairs};
  for (const char* name : {"cos", "sin"})
    draft.setting(draft.is(Theme::exact) ? draft.numbers(name, cache)
                                         : uniform(draft, name, draft.type(), cache, -1, 1));
  if (has_positions) draft.input(indices_into(draft, int64, {n.batch, n.queries}, rows, false));
}

const DefineGenerators kAttentions({
    {.name = "Attention",
     .themes = {Theme::empty, Theme::tails, Theme::typical, Theme::large},
     .weight = 6,
     .generate = attention},
    {.name = "LinearAttention",
     .themes = {Theme::empty, Theme::tails},
     .weight = 5,
     .generate = linear_attention},
    {.name = "RotaryEmbedding",
     .themes = {Theme::empty, Theme::tails, Theme::special, Theme::exact, Theme::large},
     .weight = 3,
     .generate = rotary_embedding},
});

}  // namespace
}  // namespace opcert
