#include <algorithm>

#include "reference/ops/common/rearrange.h"

// Operators that write constants: everywhere, or on one side of a diagonal.
namespace opcert {
namespace {

constexpr Rule kZeroOfStrings{"By convention, the zero that Trilu writes among strings is the empty string.",
                              Standing::convention};

// Of the values of a sparse tensor, in the flattened dense one.
std::vector<int64_t> stored_offsets(const SparseTensor& sparse, int64_t dense_size) {
  const int64_t count = sparse.values.size();
  const bool flat = sparse.indices.rank() == 1;
  const Shape dims = flat ? Shape{dense_size} : sparse.shape;
  require(sparse.values.rank() == 1, "the values of a sparse tensor must be 1-D");
  require(sparse.indices.type() == ElementType::int64 &&
              sparse.indices.shape() == (flat ? Shape{count} : Shape{count, std::ssize(dims)}),
          "a sparse tensor needs an int64 position, or a row of coordinates, for each value");
  std::vector<int64_t> offsets(count);
  int64_t next = 0;
  for (int64_t i = 0; i < count; ++i) {
    for (const int64_t dim : dims) {
      const auto index = static_cast<int64_t>(sparse.indices.integer(next++));
      require(0 <= index && index < dim, "the sparse index {} is outside a length of {}", index, dim);
      offsets[i] = offsets[i] * dim + index;
    }
    require(i == 0 || offsets[i - 1] < offsets[i], "the indices of a sparse tensor must ascend");
  }
  return offsets;
}

Expected densified(const SparseTensor& sparse) {
  Expected dense(sparse.values.type(), sparse.shape);
  const std::vector<int64_t> offsets = stored_offsets(sparse, dense.size());
  // The other elements are 0, which this type lacks.
  if (dense.type() == ElementType::float8e8m0) dense.leave_all_open();
  for (int64_t i = 0; i < std::ssize(offsets); ++i) dense.set_raw(offsets[i], sparse.values.raw(i));
  return dense;
}

Tensor float_list(const std::vector<float>& values) {
  return Tensor::of(ElementType::float32, {std::ssize(values)}, {values.begin(), values.end()});
}

Tensor string_list(const std::vector<std::string>& values) {
  Tensor list(ElementType::string, {std::ssize(values)});
  for (int64_t i = 0; i < list.size(); ++i) list.set_raw(i, values[i]);
  return list;
}

Expected constant_from(const Node& node, std::string_view name) {
  if (name == "value") return node.attr<Tensor>(name);
  if (name == "sparse_value") return densified(node.attr<SparseTensor>(name));
  if (name == "value_int") return Tensor::scalar(ElementType::int64, node.attr<int64_t>(name));
  if (name == "value_ints") return Tensor::list(ElementType::int64, node.attr<std::vector<int64_t>>(name));
  if (name == "value_float") return Tensor::scalar(ElementType::float32, node.attr<float>(name));
  if (name == "value_floats") return float_list(node.attr<std::vector<float>>(name));
  if (name == "value_string") return string_list({node.attr<std::string>(name)}).reshaped({});
  return string_list(node.attr<std::vector<std::string>>(name));
}

Outputs constant(const Node& node, const Inputs&) {
  const auto& attributes = node.schema().attributes;
  const auto is_given = [&](const AttributeSchema& attribute) { return node.has(attribute.name); };
  const auto given = std::ranges::count_if(attributes, is_given);
  require(given == 1, "exactly one attribute must give the value, but {} do", given);
  return {constant_from(node, std::ranges::find_if(attributes, is_given)->name)};
}

Outputs constant_of_shape(const Node& node, const Inputs& in) {
  const Tensor value = node.attr_or("value", Tensor(ElementType::float32, {1}));
  require(value.size() == 1, "'value' must have one element, not {}", value.size());
  if (value.rank() != 1) node.allow_refusal("ONNX's own checker wants a 'value' of shape [1]");
  Tensor result(value.type(), integer_list(in.exact(0), "input"));
  for (int64_t i = 0; i < result.size(); ++i) result.set_raw(i, value.raw(0));
  return {Expected(std::move(result))};
}

Outputs eye_like(const Node& node, const Inputs& in) {
  const Expected& model = in.tensor(0);
  require(model.rank() == 2, "the input must have rank 2, not {}", model.rank());
  const ElementType type = node.has("dtype") ? node.type_attr("dtype") : model.type();
  require(is_real(type), "'dtype' cannot be {}", type);
  const int64_t k = node.attr<int64_t>("k");
  Expected result(type, model.shape());
  for_each_index(model.shape(), [&](const Index& at, int64_t offset) {
    if (at[1] - at[0] == k) result.set_exactly(offset, 1);
  });
  return {result};
}

Outputs trilu(const Node& node, const Inputs& in) {
  const Expected& data = in.tensor(0);
  const int64_t rank = data.rank();
  require(rank >= 2, "the input must have at least rank 2, not {}", rank);
  require(!in.has(1) || in.tensor(1).rank() == 0, "input 'k' must be 0-D");
  const Integer k = in.has(1) ? in.exact(1).integer(0) : 0;
  const bool upper = node.flag("upper");
  Expected result(data.type(), data.shape());
  for_each_index(data.shape(), [&](const Index& at, int64_t offset) {
    const int64_t diagonal = at[rank - 1] - at[rank - 2];
    if (upper ? diagonal >= k : diagonal <= k) {
      result.copy(offset, data, offset);
    } else if (is_float(data.type())) {
      result.set(offset, Bounded::exactly(0));  // Of either sign.
    } else if (data.type() == ElementType::string) {
      result.set_rule(offset, kZeroOfStrings);
    }
  });
  return {result};
}

const DefineOperators kConstants({
    {.name = "Constant",
     .versions = {1, 9, 11, 12, 13, 19, 21, 23, 24, 25},
     .evaluate = constant,
     .shape_rule = {"Constant has the type and shape of its attribute: a scalar for one value, 1-D for a "
                    "list, and the dense shape for a sparse tensor."},
     .value_rule = {"Constant gives its attribute bit for bit, with zeros or empty strings where a sparse "
                    "tensor has no value."}},
    {.name = "ConstantOfShape",
     .versions = {9, 20, 21, 23, 24, 25},
     .evaluate = constant_of_shape,
     .shape_rule = {"ConstantOfShape has the shape that its input lists, and the type of value, which is "
                    "float by default."},
     .value_rule = {"Every element of ConstantOfShape is value, bit for bit; by default it is 0."}},
    {.name = "EyeLike",
     .versions = {9, 22},
     .evaluate = eye_like,
     .shape_rule = {"EyeLike has the input's shape, and the type dtype, or else the input's."},
     .value_rule = {"EyeLike is 1 at [i, i + k], and 0 elsewhere."}},
    {.name = "Trilu",
     .versions = {14},
     .evaluate = trilu,
     .shape_rule = {"Trilu keeps the type and the shape."},
     .value_rule = {"Trilu keeps the elements with column - row >= k, or <= k if upper is 0, and sets the "
                    "others to zero."}},
});

}  // namespace
}  // namespace opcert
