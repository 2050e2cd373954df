#include "device/kernels/matrix/einsum.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "device/kernels/elementwise/elementwise.h"
#include "device/kernels/matrix/matmul.h"
#include "device/kernels/movement/strided_copy.h"
#include "device/kernels/reduction/reduce.h"

namespace npu {
namespace {

// A letter's label is its code. Those of the ellipsis's axes follow.
using Labels = Dims;
constexpr int64_t kFirstEllipsisLabel = 128;

// A tensor with a label for each axis.
struct Factor {
  Tensor tensor;
  Labels labels;
};

int64_t place_of(const Labels& labels, int64_t label) {
  return std::ranges::find(labels, label) - labels.begin();
}
bool has_label(const Labels& labels, int64_t label) { return place_of(labels, label) < std::ssize(labels); }

Labels labels_in(Labels labels, const Labels& others) {
  std::erase_if(labels, [&](int64_t label) { return !has_label(others, label); });
  return labels;
}

Labels labels_not_in(Labels labels, const Labels& others) {
  std::erase_if(labels, [&](int64_t label) { return has_label(others, label); });
  return labels;
}

Labels joined(Labels labels, const Labels& more) {
  labels.insert(labels.end(), more.begin(), more.end());
  return labels;
}

int64_t ellipsis_rank(const std::vector<std::string>& terms, const Operands& in) {
  std::optional<int64_t> shared;
  for (size_t i = 0; i < terms.size(); ++i) {
    const bool has_ellipsis = terms[i].find(Einsum::kEllipsis) != std::string::npos;
    const int64_t unnamed = in[i].rank() - std::ssize(terms[i]) + (has_ellipsis ? 1 : 0);
    check(has_ellipsis ? unnamed >= 0 && unnamed == shared.value_or(unnamed) : unnamed == 0,
          "attribute 'equation' does not suit input {}, which is {}", i, dims_text(in[i].dims()));
    if (has_ellipsis) shared = unnamed;
  }
  return shared.value_or(0);
}

Labels labels_of(const std::string& term, int64_t ellipsis_axes) {
  Labels labels;
  for (const char letter : term) {
    labels =
        joined(std::move(labels), letter == Einsum::kEllipsis
                                      ? axis_range(kFirstEllipsisLabel, kFirstEllipsisLabel + ellipsis_axes)
                                      : Labels{letter});
  }
  return labels;
}

class Contraction {
 public:
  Contraction(Executor& executor, const std::vector<Factor>& factors, int64_t ellipsis_axes)
      : executor_(executor), lengths_(kFirstEllipsisLabel + ellipsis_axes, 1) {
    for (const Factor& factor : factors) {
      for (int64_t axis = 0; axis < factor.tensor.rank(); ++axis) {
        const int64_t given = factor.tensor.dim(axis);
        int64_t& length = lengths_[factor.labels[axis]];
        check((given == length || given == 1 || length == 1) &&
                  given == factor.tensor.dim(place_of(factor.labels, factor.labels[axis])),
              "attribute 'equation' pairs an axis of length {} with one of another length", given);
        if (given != 1) length = given;
      }
    }
  }

  Dims dims_of(Labels labels) const {
    for (int64_t& label : labels) label = lengths_[label];
    return labels;
  }

  // Takes the diagonals, drops the axes of length 1, and sums those that `needed` lacks.
  Factor simplified(const Factor& factor, const Labels& needed) const {
    const Dims dense = dense_steps(factor.tensor.dims());
    Labels labels;
    Dims steps;
    for (int64_t axis = 0; axis < factor.tensor.rank(); ++axis) {
      if (factor.tensor.dim(axis) == 1) continue;
      if (!has_label(labels, factor.labels[axis])) {
        labels.push_back(factor.labels[axis]);
        steps.push_back(0);
      }
      steps[place_of(labels, factor.labels[axis])] += dense[axis];
    }
    const Dims box = dims_of(labels);
    Tensor tensor = volume(box) == factor.tensor.size()
                        ? factor.tensor.reshaped(box)
                        : launch_dense_copy(executor_, box, {factor.tensor, 0, steps});
    const Labels kept = labels_in(labels, needed);
    if (kept != labels)
      tensor =
          launch_reduce(executor_, Reduction::sum, tensor, places(labels, labels_not_in(labels, needed)));
    return {tensor.reshaped(dims_of(kept)), kept};
  }

  // Both are simplified. It sums over the labels that they share and `needed` lacks.
  Factor product(const Factor& a, const Factor& b, const Labels& needed) const {
    const Labels shared = labels_in(a.labels, b.labels);
    const Labels batch = labels_in(shared, needed);
    const Labels summed = labels_not_in(shared, needed);
    const Labels rows = labels_not_in(a.labels, shared);
    const Labels columns = labels_not_in(b.labels, shared);
    const bool transpose_a =
        !rows.empty() && !summed.empty() && a.labels == joined(joined(batch, summed), rows);
    const bool transpose_b =
        !columns.empty() && !summed.empty() && b.labels == joined(joined(batch, columns), summed);
    const Tensor left = transpose_a ? matrices(a, batch, summed, rows) : matrices(a, batch, rows, summed);
    const Tensor right =
        transpose_b ? matrices(b, batch, columns, summed) : matrices(b, batch, summed, columns);
    const Tensor result = summed.empty() ? launch_binary(executor_, BinaryFunction::mul, left, right)
                                         : launch_matmul(executor_, left, right, transpose_a, transpose_b);
    const Labels labels = joined(joined(batch, rows), columns);
    return {result.reshaped(dims_of(labels)), labels};
  }

  // `order` may also have labels of length 1 that the factor has dropped.
  Tensor in_order(const Factor& factor, const Labels& order, Dims dims) const {
    const Dims permutation = places(factor.labels, labels_in(order, factor.labels));
    return launch_transpose(executor_, factor.tensor, permutation).reshaped(std::move(dims));
  }

 private:
  static Dims places(const Labels& labels, Labels wanted) {
    for (int64_t& label : wanted) label = place_of(labels, label);
    return wanted;
  }

  Tensor matrices(const Factor& factor, const Labels& batch, const Labels& rows,
                  const Labels& columns) const {
    return in_order(factor, joined(joined(batch, rows), columns),
                    {volume(dims_of(batch)), volume(dims_of(rows)), volume(dims_of(columns))});
  }

  Executor& executor_;
  // By label.
  Dims lengths_;
};

}  // namespace

std::string Einsum::describe() const { return fmt::format("Einsum[{}->{}]", fmt::join(terms, ","), output); }

Tensor Einsum::launch(Executor& executor, const Operands& in) const {
  const int64_t ellipsis_axes = ellipsis_rank(terms, in);
  std::vector<Factor> factors;
  factors.reserve(terms.size());
  for (size_t i = 0; i < terms.size(); ++i) factors.push_back({in[i], labels_of(terms[i], ellipsis_axes)});
  const Contraction contraction(executor, factors, ellipsis_axes);
  const Labels result_labels = labels_of(output, ellipsis_axes);
  const Dims result_dims = contraction.dims_of(result_labels);
  if (std::ranges::any_of(factors, [](const Factor& factor) { return factor.tensor.size() == 0; }))
    return launch_zeros(executor, in[0].type, result_dims);

  // For each factor, the labels of the output and of the factors after it.
  std::vector<Labels> needed(factors.size(), result_labels);
  for (size_t i = factors.size() - 1; i > 0; --i)
    needed[i - 1] = joined(needed[i], labels_not_in(factors[i].labels, needed[i]));

  Factor result = contraction.simplified(factors[0], needed[0]);
  for (size_t i = 1; i < factors.size(); ++i) {
    const Factor next = contraction.simplified(factors[i], joined(needed[i], result.labels));
    result =
        contraction.product(contraction.simplified(result, joined(needed[i], next.labels)), next, needed[i]);
  }
  return contraction.in_order(result, result_labels, result_dims);
}

}  // namespace npu
