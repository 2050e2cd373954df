#include "device/kernels/reduction/reduce.h"

#include <algorithm>
#include <array>
#include <limits>

#include "device/kernels/conversion/cast.h"
#include "device/kernels/elementwise/elementwise.h"
#include "device/kernels/reduction/fold.h"

namespace npu {
namespace {

struct ReductionRecipe {
  std::string_view name;
  Fold fold;
  bool averages = false;
};

const ReductionRecipe& recipe_of(Reduction reduction) {
  // In the order of the enumerators.
  static constexpr std::array<ReductionRecipe, 11> kRecipes{{
      {"sum", Fold::sum},
      {"mean", Fold::sum, true},
      {"sum_of_squares", Fold::sum_of_squares},
      {"mean_of_squares", Fold::sum_of_squares, true},
      {"sum_of_magnitudes", Fold::sum_of_magnitudes},
      {"product", Fold::product},
      {"max", Fold::max},
      {"min", Fold::min},
      {"l2_norm", Fold::sum_of_squares},
      {"log_sum", Fold::sum},
      {"log_sum_exp", Fold::sum},
  }};
  return kRecipes.at(static_cast<size_t>(reduction));
}

// One launch for each run of neighbouring axes, from the back. Only the last one rounds to `result_type`.
Tensor launch_folds(Executor& executor, Reduction reduction, const Tensor& input, const Dims& axes,
                    DataType result_type) {
  Dims kept = input.dims();
  for (const int64_t axis : axes) kept[axis] = 1;
  const Tensor output = executor.allocate(result_type, {kept});
  if (output.size() == 0) return output;

  Fold fold = recipe_of(reduction).fold;
  if (input.size() == 0) {
    executor.queue(FoldArguments{fold, {output.size(), 0, 1}, 1, input, output});
    return output;
  }
  const int64_t divisor = recipe_of(reduction).averages ? input.size() / output.size() : 1;
  for (Tensor terms = input;; fold = joining_fold(fold)) {
    Dims dims = terms.dims();
    int64_t last = terms.rank();
    while (last > 0 && dims[last - 1] == kept[last - 1]) --last;
    int64_t first = last;
    while (first > 0 && kept[first - 1] == 1) dims[--first] = 1;
    const AxisSplit split = split_at_axes(terms.dims(), first, last);
    if (dims == kept) {
      executor.queue(FoldArguments{fold, split, divisor, terms, output});
      return output;
    }
    const Tensor partial = executor.allocate(accumulator_type(input.type), {dims});
    executor.queue(FoldArguments{fold, split, 1, terms, partial});
    terms = partial;
  }
}

// Of floats or doubles.
Tensor launch_log_sum_exp(Executor& executor, const Tensor& input, const Dims& axes) {
  // The shift must be finite, or an infinite element would become NaN.
  const double largest =
      input.type == OPCERT_DOUBLE ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max();
  Tensor shift = launch_reduce(executor, Reduction::max, input, axes);
  shift = launch_binary(executor, BinaryFunction::min, shift, launch_scalar(executor, input.type, largest));
  shift = launch_binary(executor, BinaryFunction::max, shift, launch_scalar(executor, input.type, -largest));
  const Tensor terms = launch_unary(executor, {UnaryFunction::exp},
                                    launch_binary(executor, BinaryFunction::sub, input, shift));
  return launch_binary(executor, BinaryFunction::add,
                       launch_reduce(executor, Reduction::log_sum, terms, axes), shift);
}

Dims without_axes(Dims dims, const Dims& axes) {
  constexpr int64_t kDropped = -1;
  for (const int64_t axis : axes) dims[axis] = kDropped;
  std::erase(dims, kDropped);
  return dims;
}

}  // namespace

Tensor launch_reduce(Executor& executor, Reduction reduction, const Tensor& input, const Dims& axes) {
  const bool is_float = kFloats.has(input.type);
  // The roots and logarithms of integers are taken in double.
  const DataType real = is_float ? working_type(input.type) : OPCERT_DOUBLE;
  Tensor result;
  if (reduction == Reduction::l2_norm) {
    const Tensor terms = is_float ? input : launch_cast(executor, input, real);
    result =
        launch_unary(executor, {UnaryFunction::sqrt}, launch_folds(executor, reduction, terms, axes, real));
  } else if (reduction == Reduction::log_sum) {
    result =
        launch_unary(executor, {UnaryFunction::log}, launch_folds(executor, reduction, input, axes, real));
  } else if (reduction == Reduction::log_sum_exp) {
    result = launch_log_sum_exp(executor, launch_cast(executor, input, real), axes);
  } else {
    const Fold fold = recipe_of(reduction).fold;
    const bool changes_nothing = fold == joining_fold(fold) && std::ranges::all_of(axes, [&](int64_t axis) {
                                   return input.dim(axis) == 1;
                                 });
    result = changes_nothing ? input : launch_folds(executor, reduction, input, axes, input.type);
  }
  return launch_cast(executor, result, input.type);
}

std::string Reduce::describe() const {
  return fmt::format("Reduce[{}, axes={}, keep_dims={}, empty_means_none={}]", recipe_of(reduction).name,
                     dims_text(axes), keep_dims, empty_means_none);
}

Tensor Reduce::launch(Executor& executor, const Operands& in) const {
  const Tensor& data = in[0];
  Dims reduced = resolve_axes("axes", in.has(1) ? executor.read_list("axes", in[1]) : axes, data.rank());
  if (reduced.empty() && !empty_means_none) reduced = axis_range(0, data.rank());
  const Tensor result = launch_reduce(executor, reduction, data, reduced);
  return keep_dims ? result : result.reshaped(without_axes(result.dims(), reduced));
}

std::string GlobalPool::describe() const { return fmt::format("GlobalPool[{}]", recipe_of(reduction).name); }

Tensor GlobalPool::launch(Executor& executor, const Operands& in) const {
  const Tensor& x = in[0];
  x.expect_channel_axis("X");
  return launch_reduce(executor, reduction, x, axis_range(2, x.rank()));
}

}  // namespace npu
