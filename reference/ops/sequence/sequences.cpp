#include "reference/engine/operator.h"
#include "reference/ops/common/axes.h"
#include "reference/ops/common/concatenate.h"

namespace opcert {
namespace {

// Input `index` as a position from the front. An insertion may also name the end.
int64_t position_in(const Node& node, const Inputs& in, size_t index, int64_t beyond_last) {
  const int64_t length = std::ssize(in.value(0).items);
  int64_t position = length - 1 + beyond_last;
  if (in.has(index)) {
    require(in.tensor(index).size() == 1, "'position' must be a scalar, not {}",
            to_text(in.tensor(index).shape()));
    // The text asks for a scalar, but ONNX's own test of SequenceInsert has a list of one.
    if (in.tensor(index).rank() != 0) node.mark_unfair("the position is not a scalar");
    position = in.exact(index).integers()[0];
  }
  require(-length <= position && position < length + beyond_last, "position {} is outside a sequence of {}",
          position, length);
  return position < 0 ? position + length : position;
}

Outputs at(const Node& node, const Inputs& in) { return {in.value(0).items[position_in(node, in, 1, 0)]}; }

Outputs construct(const Node&, const Inputs& in) {
  ExpectedValue sequence(ValueKind::sequence, in.tensor(0).type());
  for (size_t i = 0; i < in.size(); ++i) sequence.items.push_back(in.value(i));
  return {sequence};
}

Outputs empty(const Node& node, const Inputs&) {
  return {
      ExpectedValue(ValueKind::sequence, node.has("dtype") ? node.type_attr("dtype") : ElementType::float32)};
}

Outputs erase(const Node& node, const Inputs& in) {
  ExpectedValue sequence = in.value(0);
  sequence.items.erase(sequence.items.begin() + position_in(node, in, 1, 0));
  return {sequence};
}

Outputs insert(const Node& node, const Inputs& in) {
  ExpectedValue sequence = in.value(0);
  require(in.tensor(1).type() == sequence.element_type, "a {} tensor cannot go into a sequence of {}",
          in.tensor(1).type(), sequence.element_type);
  sequence.items.insert(sequence.items.begin() + position_in(node, in, 2, 1), in.value(1));
  return {sequence};
}

Outputs length(const Node&, const Inputs& in) {
  return {Expected(Tensor::scalar(ElementType::int64, in.value(0).items.size()))};
}

Outputs concat_from_sequence(const Node& node, const Inputs& in) {
  const bool stacks = node.flag("new_axis");
  std::vector<const Expected*> parts;
  for (const ExpectedValue& item : in.value(0).items) parts.push_back(&item.tensor);
  if (parts.empty()) raise<NoExpectation>("an empty sequence gives no shape");
  const int64_t axis = node.attr<int64_t>("axis");
  return {stacks ? stack(parts, axis) : concatenate(parts, normalize_axis(axis, parts[0]->rank()))};
}

constexpr Rule kItemsUnchanged{
    "The tensors in a sequence keep their order and their values, bit for bit; a negative position counts "
    "from the back."};

const DefineOperators kSequences({
    {kOnnxDomain,
     "SequenceAt",
     {11},
     at,
     {"SequenceAt gives the tensor at the position; a negative one counts from the back."},
     kItemsUnchanged},
    {kOnnxDomain,
     "SequenceConstruct",
     {11},
     construct,
     {"SequenceConstruct gives its inputs in order, each with its own shape."},
     kItemsUnchanged},
    {kOnnxDomain,
     "SequenceEmpty",
     {11},
     empty,
     {"SequenceEmpty gives a sequence of no tensors."},
     kItemsUnchanged},
    {kOnnxDomain,
     "SequenceErase",
     {11},
     erase,
     {"SequenceErase removes the tensor at the position, or else the last one."},
     kItemsUnchanged},
    {kOnnxDomain,
     "SequenceInsert",
     {11},
     insert,
     {"SequenceInsert puts the tensor before the one at the position, or else at the end."},
     kItemsUnchanged},
    {kOnnxDomain,
     "SequenceLength",
     {11},
     length,
     {"SequenceLength gives an int64 scalar."},
     {"SequenceLength counts the tensors in the sequence, empty ones too."}},
    {kOnnxDomain,
     "ConcatFromSequence",
     {11},
     concat_from_sequence,
     {"ConcatFromSequence adds up the lengths along the axis; with new_axis it inserts an axis, counted "
      "among those of the output."},
     {"ConcatFromSequence copies the tensors of the sequence one after another along the axis."}},
});

}  // namespace
}  // namespace opcert
