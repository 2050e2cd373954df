#include "reference/accuracy/number.h"
#include "reference/engine/operator.h"
#include "reference/ops/common/axes.h"

namespace opcert {
namespace {

enum RotaryInput : size_t { kX, kCos, kSin, kPositions };

// X with its heads on an axis of their own, before or after the sequence.
Shape shape_with_heads(const Node& node, const Expected& x) {
  require(x.rank() == 3 || x.rank() == 4, "X must have rank 3 or 4, not {}", x.rank());
  if (x.rank() == 4) {
    if (node.attr_or("num_heads", x.dim(1)) != x.dim(1))
      node.allow_refusal("`num_heads` contradicts the shape of X");
    return x.shape();
  }
  require(node.has("num_heads"), "attribute 'num_heads' is required for a 3-D input");
  const int64_t heads = node.at_least("num_heads", 1);
  require(x.dim(2) % heads == 0, "a hidden size of {} cannot form {} heads", x.dim(2), heads);
  return {x.dim(0), x.dim(1), heads, x.dim(2) / heads};
}

// The row of the caches for each token, in a shape that broadcasts to `tokens`.
Tensor cache_rows(const Node& node, const Inputs& in, const Shape& tokens, int64_t pairs) {
  const Shape& cache = in.tensor(kCos).shape();
  const size_t rank = in.has(kPositions) ? 2 : 3;
  require(cache.size() == rank && cache.back() == pairs,
          "'cos_cache' must have rank {} and {} columns, but has shape {}", rank, pairs, to_text(cache));
  require(in.tensor(kSin).shape() == cache, "'sin_cache' must have the shape of 'cos_cache'");
  Tensor rows = in.has(kPositions) ? in.exact(kPositions) : Tensor(ElementType::int64, {cache[0], cache[1]});
  require(rows.rank() == 2 && broadcast_shape(tokens, rows.shape()) == tokens,
          "there are {} tokens, but positions for {}", to_text(tokens), to_text(rows.shape()));
  if (rows.shape() != tokens)
    node.allow_refusal("the algorithm broadcasts the positions, but the inputs' descriptions do not");
  for (int64_t i = 0; i < rows.size(); ++i) {
    const Integer position = in.has(kPositions) ? rows.integer(i) : i;
    if (in.has(kPositions))
      require(-cache[0] <= position && position < cache[0], "position {} is outside a cache of {} rows",
              static_cast<int64_t>(position), cache[0]);
    if (position < 0) node.mark_unfair("the text does not mention negative positions");
    rows.set_integer(i, position < 0 ? position + cache[0] : position);
  }
  return rows;
}

Outputs rotary_embedding(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(kX);
  const Shape shape = shape_with_heads(node, x);
  const int64_t head_size = shape[3];
  const int64_t given = node.at_least("rotary_embedding_dim", 0);
  const int64_t rotated = given == 0 ? head_size : given;
  require(head_size % 2 == 0, "the head size must be even, not {}", head_size);
  require(rotated % 2 == 0 && rotated <= head_size, "{} of a head's {} elements cannot be rotated in pairs",
          rotated, head_size);
  const int64_t pairs = rotated / 2;
  const bool interleaved = node.flag("interleaved");
  const size_t sequence_axis = x.rank() == 4 ? 2 : 1;
  const Tensor rows = cache_rows(node, in, {shape[0], shape[sequence_axis]}, pairs);

  const Arithmetic arithmetic = node.arithmetic(x.type());
  const auto number = [&](RotaryInput input, int64_t offset) {
    return Number(arithmetic, in.tensor(input).number(offset));
  };
  Expected y(x.type(), x.shape());
  if (y.size() == 0) return {y};
  for_each_index({shape[0], shape[1], shape[2]}, [&](const Index& i, int64_t head) {
    const auto row =
        static_cast<int64_t>(rows.integer(broadcast_offset({i[0], i[sequence_axis]}, rows.shape())));
    const int64_t start = head * head_size;
    for (int64_t pair = 0; pair < pairs; ++pair) {
      const int64_t first = start + (interleaved ? 2 * pair : pair);
      const int64_t second = first + (interleaved ? 1 : pairs);
      const Number cosine = number(kCos, row * pairs + pair);
      const Number sine = number(kSin, row * pairs + pair);
      const Number x1 = number(kX, first);
      const Number x2 = number(kX, second);
      y.set(first, cosine * x1 - sine * x2);
      y.set(second, sine * x1 + cosine * x2);
    }
    for (int64_t rest = start + rotated; rest < start + head_size; ++rest) y.copy(rest, x, rest);
  });
  return {y};
}

const DefineOperator kRotaryEmbedding({
    .name = "RotaryEmbedding",
    .versions = {23},
    .evaluate = rotary_embedding,
    .shape_rule = {"The output has the type and shape of X."},
    .value_rule = {"RotaryEmbedding turns each pair (x1, x2) into (cos * x1 - sin * x2, sin * x1 + cos * "
                   "x2), and copies the rest of the head."},
});

}  // namespace
}  // namespace opcert
