#include "reference/engine/operator.h"
#include "reference/ops/common/axes.h"

// Operators whose function body only compares or moves elements, so that it loses nothing of a bound.
namespace opcert {
namespace {

Outputs body_alone(const Node& node, const Inputs& in) { return node.run_function_body(in); }

Outputs center_crop_pad(const Node& node, const Inputs& in) {
  const int64_t rank = in.tensor(0).rank();
  const std::vector<int64_t> lengths = integer_list(in.exact(1), "shape");
  std::set<int64_t> named;
  const auto axes = node.attr_or<std::vector<int64_t>>("axes", {});
  for (const int64_t axis : axes) {
    if (!named.insert(normalize_axis(axis, rank)).second) raise<NoExpectation>("an axis is repeated");
  }
  const size_t wanted = node.has("axes") ? axes.size() : rank;
  require(lengths.size() == wanted, "'shape' must have {} entries, not {}", wanted, lengths.size());
  for (const int64_t length : lengths) {
    require(length >= 0, "'shape' has the negative entry {}", length);
    check_element_count(length);
  }
  // The body mixes `shape` with the result of Shape, so it works for int64 alone.
  const ExpectedValue shape = Expected(Tensor::list(ElementType::int64, lengths));
  return node.run_function_body(Inputs({&in.value(0), &shape}));
}

constexpr Rule kBroadcastBools{"A comparison gives bools, in the shape to which both operands broadcast."};

const DefineOperators kByBody({
    {kOnnxDomain,
     "GreaterOrEqual",
     {12, 16},
     body_alone,
     kBroadcastBools,
     {"GreaterOrEqual is Greater or Equal, and so false beside a NaN."}},
    {kOnnxDomain,
     "LessOrEqual",
     {12, 16},
     body_alone,
     kBroadcastBools,
     {"LessOrEqual is Less or Equal, and so false beside a NaN."}},
    {kOnnxDomain,
     "CenterCropPad",
     {18},
     center_crop_pad,
     {"CenterCropPad gives each named axis the length in shape, and keeps the others."},
     {"CenterCropPad crops around the centre or pads with zeros; an odd element is cropped from the end, or "
      "padded there."}},
});

}  // namespace
}  // namespace opcert
