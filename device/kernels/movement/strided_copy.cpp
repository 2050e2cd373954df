#include "device/kernels/movement/strided_copy.h"

#include <algorithm>

#include "device/kernels/movement/copy_arguments.h"

namespace npu {
namespace {

// Kernels trust their arguments, so no box gets past here that leaves its tensor.
void expect_box_inside(const Dims& box, const Strided& place) {
  bool fits = place.steps.size() == box.size();
  int64_t lowest = place.offset;
  int64_t highest = place.offset;
  for (size_t axis = 0; fits && axis < box.size(); ++axis) {
    int64_t& bound = place.steps[axis] < 0 ? lowest : highest;
    int64_t reach = 0;
    fits = !__builtin_mul_overflow(box[axis] - 1, place.steps[axis], &reach) &&
           !__builtin_add_overflow(bound, reach, &bound);
  }
  if (!fits || lowest < 0 || highest >= volume(place.tensor.storage.dims)) {
    refuse(OPCERT_ERROR, "the box {} at {} with steps {} is not inside {}", dims_text(box), place.offset,
           dims_text(place.steps), dims_text(place.tensor.storage.dims));
  }
}

// Joins each axis to the one before it, where that carries on from its end in both tensors.
std::vector<CopyAxis> merge_copy_axes(const std::vector<CopyAxis>& axes) {
  std::vector<CopyAxis> merged;
  for (const CopyAxis& axis : axes) {
    if (!merged.empty() && merged.back().source_step == axis.length * axis.source_step &&
        merged.back().target_step == axis.length * axis.target_step) {
      merged.back() = {merged.back().length * axis.length, axis.source_step, axis.target_step};
    } else {
      merged.push_back(axis);
    }
  }
  return merged;
}

bool is_one_run(const Dims& box, const Dims& steps) {
  int64_t run = 1;
  for (size_t axis = box.size(); axis-- > 0; run *= box[axis]) {
    if (box[axis] != 1 && steps.at(axis) != run) return false;
  }
  return true;
}

}  // namespace

void launch_strided_copy(Executor& executor, const Dims& box, const Strided& source, const Strided& target) {
  if (volume(box) == 0) return;
  if (element_bytes(source.tensor.type) != element_bytes(target.tensor.type)) {
    refuse(OPCERT_ERROR, "{} cannot be copied into {}", type_name(source.tensor.type),
           type_name(target.tensor.type));
  }
  expect_box_inside(box, source);
  expect_box_inside(box, target);
  StridedCopyArguments args{source.tensor, target.tensor, source.offset, target.offset};
  for (size_t i = 0; i < box.size(); ++i) {
    if (box[i] == 1) continue;
    CopyAxis axis{box[i], source.steps[i], target.steps[i]};
    if (axis.target_step < 0) {
      args.source_offset += (axis.length - 1) * axis.source_step;
      args.target_offset += (axis.length - 1) * axis.target_step;
      axis = {axis.length, -axis.source_step, -axis.target_step};
    }
    const auto is_inner = [&](const CopyAxis& other) { return other.target_step < axis.target_step; };
    args.axes.insert(std::ranges::find_if(args.axes, is_inner), axis);
  }
  args.axes = merge_copy_axes(args.axes);
  executor.queue(std::move(args));
}

Tensor launch_dense_copy(Executor& executor, const Dims& box, const Strided& source) {
  Tensor output = executor.allocate(source.tensor.type, {box});
  launch_strided_copy(executor, box, source, whole_of(output));
  return output;
}

Tensor launch_zeros(Executor& executor, DataType type, const Dims& dims) {
  const Tensor zero = executor.upload(type, {}, std::vector<char>(element_bytes(type)));
  return launch_dense_copy(executor, dims, {zero, 0, Dims(dims.size())});
}

Tensor launch_view_or_copy(Executor& executor, const Dims& box, const Strided& source) {
  const int64_t count = volume(box);
  if (count == 0 || !is_one_run(box, source.steps)) return launch_dense_copy(executor, box, source);
  return source.tensor.flattened().rows(source.offset, count).reshaped(box);
}

Tensor launch_transpose(Executor& executor, const Tensor& input, const Dims& permutation) {
  const Dims input_steps = dense_steps(input.dims());
  Dims box;
  Dims steps;
  for (const int64_t axis : permutation) {
    box.push_back(input.dims().at(axis));
    steps.push_back(input_steps[axis]);
  }
  return launch_view_or_copy(executor, box, {input, 0, steps});
}

Tensor launch_slice(Executor& executor, const Tensor& input, int64_t axis, int64_t first, int64_t count) {
  Dims box = input.dims();
  box.at(axis) = count;
  Strided source = whole_of(input);
  // A start that selects nothing may be anything.
  if (count > 0) source.offset = first * source.steps[axis];
  return launch_view_or_copy(executor, box, source);
}

Tensor launch_expand(Executor& executor, const Tensor& input, const Dims& dims) {
  return launch_view_or_copy(executor, dims, {input, 0, broadcast_steps(input.dims(), dims)});
}

Tensor launch_concat(Executor& executor, const std::vector<Tensor>& parts, int64_t axis) {
  const Tensor& first = parts.at(0);
  if (parts.size() == 1) return first;
  Dims dims = first.dims();
  dims.at(axis) = 0;
  for (const Tensor& part : parts) {
    Dims others = part.dims();
    if (others.size() == dims.size()) others[axis] = dims[axis];
    if (others != dims || part.type != first.type ||
        __builtin_add_overflow(dims[axis], part.dim(axis), &dims[axis])) {
      refuse(OPCERT_INVALID, "the inputs {} and {} cannot be joined along axis {}", dims_text(first.dims()),
             dims_text(part.dims()), axis);
    }
  }
  Strided target = whole_of(executor.allocate(first.type, {dims}));
  for (const Tensor& part : parts) {
    launch_strided_copy(executor, part.dims(), whole_of(part), target);
    target.offset += part.dim(axis) * target.steps[axis];
  }
  return target.tensor;
}

Tensor launch_stack(Executor& executor, const std::vector<Tensor>& parts, int64_t new_axis) {
  const Dims dims = with_axis(parts.at(0).dims(), new_axis, 1);
  std::vector<Tensor> layers;
  layers.reserve(parts.size());
  for (const Tensor& part : parts) {
    if (part.dims() != parts[0].dims()) {
      refuse(OPCERT_INVALID, "the inputs {} and {} cannot be stacked", dims_text(parts[0].dims()),
             dims_text(part.dims()));
    }
    layers.push_back(part.reshaped(dims));
  }
  return launch_concat(executor, layers, new_axis);
}

}  // namespace npu
