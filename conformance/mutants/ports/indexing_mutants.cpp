#include <algorithm>
#include <cmath>

#include "conformance/mutants/ports/mutant.h"
#include "reference/ops/common/axes.h"
#include "reference/ops/indexing/addressing.h"

// Operators that gather, scatter or search.
namespace opcert::mutants {
namespace {

int64_t axis_of(Call& call) {
  return normalize_axis(attribute<int64_t>(call, "axis", 0), operand(call, 0).rank());
}

// Takes the strides of the data from the shape of the indices.
void assume_equal_shapes(Call& call, Value& output) {
  const Tensor& data = operand(call, 0);
  const Tensor& indices = operand(call, 1);
  const int64_t axis = axis_of(call);
  Shape assumed = indices.shape();
  assumed[axis] = data.dim(axis);
  for_each_index(indices.shape(), [&](Index at, int64_t offset) {
    at[axis] = static_cast<int64_t>((indices.integer(offset) + assumed[axis]) % assumed[axis]);
    output.tensor.set_raw(offset, data.raw(offset_of(at, assumed)));
  });
}

// Forgets the batch dimensions when it looks up the length to add to a negative coordinate.
void wrap_by_leading_lengths(Call& call) {
  const Tensor& data = operand(call, 0);
  Tensor& indices = operand(call, 1);
  const int64_t batch_dims = attribute<int64_t>(call, "batch_dims", 0);
  for (int64_t i = 0; i < indices.size(); ++i) {
    const int64_t axis = i % indices.shape().back();
    if (indices.integer(i) < 0)
      indices.set_integer(
          i, std::clamp<Integer>(indices.integer(i) + data.dim(axis), 0, data.dim(batch_dims + axis) - 1));
  }
}

// What the element becomes, from its value so far, its value in the data, and the update.
using Step = std::function<Real(Real current, Real original, Real update)>;

// Redoes a ScatterND with the given reduction, from its last update to its first.
Run reducing_backward(const std::string& reduction, const Step& step) {
  return altering([reduction, step](Call& call, Value& output) {
    if (attribute<std::string>(call, "reduction", "none") != reduction) return;
    const Tensor& data = operand(call, 0);
    const std::vector<int64_t> targets = named_by_tuples(data.shape(), operand(call, 1), 0).offsets;
    output.tensor = data;
    for (int64_t i = std::ssize(targets); i-- > 0;)
      output.tensor.set_real(
          targets[i], step(output.tensor.real(targets[i]), data.real(targets[i]), operand(call, 2).real(i)));
  });
}

void clamp_to_the_cache(Call& call) {
  Tensor* starts = find_operand(call, 2);
  if (starts == nullptr) return;
  const Tensor& cache = operand(call, 0);
  const int64_t axis = normalize_axis(attribute<int64_t>(call, "axis", -2), cache.rank());
  // Wraps the write index, and takes the update for one block.
  map_elements(*starts, [&](Real start) {
    return std::min<Real>(std::fmod(start, std::max<Real>(cache.dim(axis), 1)),
                          cache.dim(axis) - operand(call, 1).dim(axis));
  });
}

void pad_the_condition_with_true(Call& call) {
  const Tensor& data = operand(call, 0);
  std::vector<int64_t> condition = operand(call, 1).integers();
  condition.resize(node_of(call).find("axis") != nullptr ? data.dim(axis_of(call)) : data.size(), 1);
  operand(call, 1) = Tensor::list(ElementType::boolean, condition);
}

const DefineMutants<Kind::wrong> kWrong({
    {"gather-without-indices-loses-the-other-axes", "Gather", altering([](Call& call, Value& output) {
       if (operand(call, 1).size() == 0) output.tensor = output.tensor.reshaped({0});
     }),
     "float", "13"},
    {"gather-takes-a-scalar-index-for-a-list", "Gather", misreading([](Call& call) {
       if (operand(call, 1).rank() == 0) operand(call, 1) = operand(call, 1).reshaped({1});
     }),
     "float", "13"},
    {"gatherelements-assumes-equal-shapes", "GatherElements", altering(assume_equal_shapes), "float", "13"},
    {"gathernd-wraps-by-the-batch-length", "GatherND", misreading(wrap_by_leading_lengths), "float", "13"},
    {"scatternd-loses-repeated-additions", "ScatterND",
     reducing_backward("add", [](Real, Real original, Real update) { return original + update; }), "float",
     "16"},
    {"scatternd-multiplies-in-float16", "ScatterND",
     reducing_backward("mul",
                       [](Real current, Real, Real update) {
                         return float_format(ElementType::float16).round(current * update);
                       }),
     "float", "16"},
    {"tensorscatter-never-wraps-within-an-update", "TensorScatter", misreading(clamp_to_the_cache), "float",
     "24"},
    {"onehot-narrows-indices-to-32-bits", "OneHot",
     changing_operand(0, [](Real index) { return static_cast<int32_t>(static_cast<int64_t>(index)); }),
     "int64", "11"},
    {"compress-keeps-slices-beyond-the-condition", "Compress", misreading(pad_the_condition_with_true),
     "float", "11"},
    {"nonzero-tests-bits", "NonZero", changing_operand(0, [](Real x) { return std::signbit(x) ? 1 : x; }),
     "float", "13"},
    {"unique-compares-int64-as-double", "Unique",
     changing_operand(0, [](Real x) { return std::min<Real>(static_cast<double>(x), INT64_MAX); }), "int64",
     "11"},
});

const DefineMutants<Kind::right> kRight({
    {"scatternd-adds-backward-in-float16", "ScatterND",
     reducing_backward("add", [](Real current, Real, Real update) { return current + update; }), "float16",
     "18", R"({"default": {"accumulator": "float"}})"},
    {"scatternd-multiplies-backward", "ScatterND",
     reducing_backward("mul", [](Real current, Real, Real update) { return current * update; }), "float16",
     "18"},
    {"nonzero-flushes-subnormals", "NonZero",
     changing_operand(0, [](Real x) { return std::fabs(x) < 0x1p-126L ? 0 : x; }), "float", "13"},
});

}  // namespace
}  // namespace opcert::mutants
