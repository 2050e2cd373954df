#include <algorithm>

#include "conformance/shrink/edits.h"

namespace opcert {
namespace {

// Which tensors an edit of one tensor's axis applies to as well.
enum class Company { aligned_at_back, aligned_at_front, alone };

struct AxisOf {
  size_t tensor;
  int64_t axis;
  Company company;
};

// Calls change(tensor, axis) for the chosen axis, and for the axes of equal length that line up with it.
void change_axes(Model& model, Values& inputs, const AxisOf& chosen,
                 const std::function<void(Tensor&, int64_t)>& change) {
  const std::vector<Tensor*> tensors = given_tensors(model, inputs);
  const Shape shape = tensors[chosen.tensor]->shape();
  for (size_t i = 0; i < tensors.size(); ++i) {
    Tensor& tensor = *tensors[i];
    const int64_t axis =
        chosen.axis + (chosen.company == Company::aligned_at_back ? tensor.rank() - std::ssize(shape) : 0);
    const bool included = i == chosen.tensor || chosen.company != Company::alone;
    if (included && axis >= 0 && axis < tensor.rank() && tensor.dim(axis) == shape[chosen.axis])
      change(tensor, axis);
  }
}

Tensor without(const Tensor& tensor, int64_t axis, int64_t start, int64_t count) {
  Shape shape = tensor.shape();
  shape[axis] -= count;
  Tensor result(tensor.type(), shape);
  Index source;
  for_each_index(shape, [&](const Index& index, int64_t offset) {
    source = index;
    if (source[axis] >= start) source[axis] += count;
    result.set_raw(offset, tensor.raw(offset_of(source, tensor.shape())));
  });
  return result;
}

void squeeze(Tensor& tensor, int64_t axis) {
  Shape shape = tensor.shape();
  shape.erase(shape.begin() + axis);
  tensor = tensor.reshaped(shape);
}

// Also takes the axis out of lists that have one or two entries per axis, such as scales and roi.
void squeeze_with_lists(Model& model, Values& inputs, const AxisOf& chosen) {
  const std::vector<Tensor*> tensors = given_tensors(model, inputs);
  const int64_t rank = tensors[chosen.tensor]->rank();
  for (size_t i = 0; i < tensors.size(); ++i) {
    Tensor& list = *tensors[i];
    if (i == chosen.tensor) continue;
    if (list.shape() == Shape{2 * rank})
      list = without(without(list, 0, rank + chosen.axis, 1), 0, chosen.axis, 1);
    else if (list.shape() == Shape{rank})
      list = without(list, 0, chosen.axis, 1);
  }
  squeeze(*tensors[chosen.tensor], chosen.axis);
}

void add_cuts(std::vector<Edit>& edits, const AxisOf& chosen, int64_t length, int64_t count) {
  for (const int64_t start : {length - count, int64_t{0}}) {
    edits.emplace_back([=](Model& model, Values& inputs) {
      change_axes(model, inputs, chosen,
                  [&](Tensor& tensor, int64_t axis) { tensor = without(tensor, axis, start, count); });
    });
  }
}

void flatten_all(Model& model, Values& inputs) {
  for (Tensor* tensor : given_tensors(model, inputs)) {
    if (tensor->rank() > 1) *tensor = tensor->reshaped({tensor->size()});
  }
}

}  // namespace

std::vector<Edit> shape_edits(Model& model, Values& inputs) {
  std::vector<Edit> edits{flatten_all};
  const std::vector<Tensor*> tensors = given_tensors(model, inputs);
  // Of each axis: all but one entry, then a half, a quarter and so on.
  for (int halvings = 0, added = 1; added > 0 || halvings < 2; ++halvings) {
    added = 0;
    for (size_t i = 0; i < tensors.size(); ++i) {
      for (int64_t axis = 0; axis < tensors[i]->rank(); ++axis) {
        const int64_t length = tensors[i]->dim(axis);
        const int64_t count = halvings == 0 ? length - 1 : length >> halvings;
        if (count < 1 || (halvings > 0 && count == length - 1)) continue;
        for (const Company company : {Company::aligned_at_back, Company::aligned_at_front, Company::alone}) {
          add_cuts(edits, {i, axis, company}, length, count);
        }
        ++added;
      }
    }
  }
  for (size_t i = 0; i < tensors.size(); ++i) {
    // A shape of [-1] fits any data, which frees the data to be cut.
    if (tensors[i]->type() == ElementType::int64 && tensors[i]->rank() == 1) {
      edits.emplace_back(
          [i](Model& m, Values& v) { *given_tensors(m, v)[i] = Tensor::list(ElementType::int64, {-1}); });
    }
    for (int64_t axis = 0; axis < tensors[i]->rank(); ++axis) {
      if (tensors[i]->dim(axis) != 1) continue;
      edits.emplace_back(
          [=](Model& m, Values& v) { change_axes(m, v, {i, axis, Company::aligned_at_back}, squeeze); });
      edits.emplace_back([=](Model& m, Values& v) { squeeze_with_lists(m, v, {i, axis, Company::alone}); });
    }
  }
  return edits;
}

}  // namespace opcert
