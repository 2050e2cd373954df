#include <algorithm>

#include "conformance/cases/chains/operands.h"
#include "conformance/cases/common/strategies.h"

// Chains that an optimiser collapses into one node or none. Their results are exact.
namespace opcert::chains {
namespace {

using enum ElementType;

// A 0 copies a length from the node's own input, which is what makes two Reshapes hard to merge.
void then_reshape(ChainDraft& chain) {
  Draft& draft = chain.draft;
  const Shape from = chain.value().shape();
  Integers lengths(draft.between("new rank", 1, 4));
  int64_t left = element_count(from);
  Integers spelled = lengths;
  for (size_t axis = 0; axis < lengths.size(); ++axis) {
    const bool can_copy = axis < from.size() && left % from[axis] == 0;
    Integers divisors;
    for (int64_t length = 1; length <= left; ++length) {
      if (left % length == 0) divisors.push_back(length);
    }
    lengths[axis] = axis + 1 == lengths.size()                      ? left
                    : can_copy && draft.one_in("keeps a length", 2) ? from[axis]
                                                                    : draft.pick("length", divisors);
    left /= lengths[axis];
    spelled[axis] =
        can_copy && lengths[axis] == from[axis] && !draft.one_in("written out", 4) ? 0 : lengths[axis];
  }
  if (draft.one_in("infers a length", 2)) spelled[draft.between("inferred", 0, std::ssize(spelled) - 1)] = -1;
  chain.then("Reshape", {chain.list(spelled)});
}

void then_any_transpose(ChainDraft& chain) {
  then_transpose(chain, permutation(chain.draft, chain.value().rank(), "swap"));
}

void then_slice(ChainDraft& chain) {
  Draft& draft = chain.draft;
  const Shape shape = chain.value().shape();
  const int64_t rank = std::ssize(shape);
  const int64_t axis = draft.one_in("another axis", 4) ? draft.between("axis", 0, rank - 1) : rank - 1;
  const int64_t length = shape[axis];
  const int64_t first = draft.between("first", 0, (length - 1) / 2);
  const int64_t last = draft.between("last", length / 2, length - 1);
  const int64_t step = draft.pick<int64_t>("step", {1, 1, 2, -1, -2});
  const int64_t start = (step > 0 ? first : last) - (draft.one_in("start from the back", 2) ? length : 0);
  const bool is_open = step > 0 ? last == length - 1 : first == 0;
  const int64_t end =
      is_open ? (step > 0 ? INT64_MAX : INT64_MIN)
              : (step > 0 ? last + 1 : first - 1) - (draft.one_in("end from the back", 2) ? length : 0);
  chain.then("Slice", {chain.list({start}), chain.list({end}), chain.list({draft.spelled_axis(axis, rank)}),
                       chain.list({step})});
}

void then_concat(ChainDraft& chain) {
  Draft& draft = chain.draft;
  Shape shape = chain.value().shape();
  const int64_t rank = std::ssize(shape);
  const int64_t axis = draft.one_in("another axis", 3) ? draft.between("axis", 0, rank - 1) : rank - 1;
  shape[axis] = draft.between("joined", 1, 3);
  std::vector<std::string> parts{chain.last(),
                                 chain.input(draft.filled("part", draft.type(), shape, Fill::wide))};
  if (draft.one_in("in front", 2)) std::swap(parts[0], parts[1]);
  chain.add("Concat", parts, {{"axis", draft.spelled_axis(axis, rank)}});
}

void then_unsqueeze(ChainDraft& chain) {
  const int64_t rank = chain.value().rank() + 1;
  const int64_t axis = chain.draft.between("new axis", 0, rank - 1);
  chain.then_with_axes("Unsqueeze", {chain.draft.spelled_axis(axis, rank)});
}

void then_squeeze(ChainDraft& chain) {
  const Shape shape = chain.value().shape();
  Integers ones;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) ones.push_back(static_cast<int64_t>(axis));
  }
  const int64_t axis = chain.draft.pick("dropped axis", ones);
  chain.then_with_axes("Squeeze", {chain.draft.spelled_axis(axis, std::ssize(shape))});
}

void then_pad(ChainDraft& chain) {
  Draft& draft = chain.draft;
  Integers pads(2 * chain.value().rank());
  for (int64_t& pad : pads) pad = draft.between("pad", 0, 1);
  const int64_t kind = draft.between("fill", 0, 3);
  if (kind == 3) {
    chain.then("Pad", {chain.list(pads)}, {{"mode", std::string("edge")}});
  } else {
    chain.then("Pad", {chain.list(pads), kind == 0 ? "" : chain.setting(Tensor::scalar(draft.type(), kind))});
  }
}

Chain moving(std::string name, std::vector<void (*)(ChainDraft&)> steps) {
  return {std::move(name), {float32, float16, int8, int64}, [steps = std::move(steps)](ChainDraft& chain) {
            Shape shape = small_shape(chain.draft, 2, 4);
            if (std::ranges::count(steps, &then_slice) > 0) shape.back() += 5;
            chain.start(chain.draft.filled("data", chain.draft.type(), shape, Fill::counting));
            for (const auto step : steps) step(chain);
          }};
}

// The type in the middle may lose range, precision, the fraction or the sign, and then must not be skipped.
void cast_twice(ChainDraft& chain) {
  Draft& draft = chain.draft;
  const ElementType middle = draft.pick("middle", {float16, int32, boolean, float32, int8, float64, int64});
  const ElementType last =
      draft.one_in("elsewhere", 3) ? draft.pick("last", {float32, int32, float64, int64}) : draft.type();
  const Fill fill =
      !is_float(draft.type()) && draft.one_in("wide", 2) && middle != float16 ? Fill::wide : Fill::ordinary;
  const Shape shape = small_shape(draft, 1, 3);
  chain.start(draft.filled("data", draft.type(), shape, fill));
  chain.then("Cast", {}, {{"to", static_cast<int64_t>(middle)}});
  chain.then("Cast", {}, {{"to", static_cast<int64_t>(last)}});
}

void negate_and_choose(ChainDraft& chain) {
  Draft& draft = chain.draft;
  const Shape shape = small_shape(draft, 1, 3);
  const Shape mask = part_that_broadcasts(draft, shape);
  chain.start(draft.filled("condition", boolean, mask, Fill::wide));
  chain.then("Not");
  chain.then("Where", {chain.input(draft.distinct(shape)),
                       chain.input(draft.filled("other", draft.type(), shape, Fill::wide))});
}

const DefineChains kMovementChains({
    moving("Reshape+Reshape", {then_reshape, then_reshape}),
    moving("Transpose+Transpose", {then_any_transpose, then_any_transpose}),
    moving("Reshape+Transpose+Reshape", {then_reshape, then_any_transpose, then_reshape}),
    moving("Transpose+Concat+Transpose", {then_any_transpose, then_concat, then_any_transpose}),
    moving("Unsqueeze+Transpose+Squeeze", {then_unsqueeze, then_any_transpose, then_squeeze}),
    moving("Unsqueeze+Squeeze", {then_unsqueeze, then_squeeze}),
    moving("Slice+Slice", {then_slice, then_slice}),
    moving("Concat+Concat", {then_concat, then_concat}),
    moving("Concat+Slice", {then_concat, then_slice}),
    moving("Pad+Pad", {then_pad, then_pad}),
    {"Cast+Cast", {float32, float16, float64, int32, int64}, cast_twice},
    {"Not+Where", {float32, int64}, negate_and_choose},
});

}  // namespace
}  // namespace opcert::chains
