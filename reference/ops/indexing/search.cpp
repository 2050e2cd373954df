#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "reference/ops/common/rearrange.h"

// Operators whose output shape depends on the values of the data.
namespace opcert {
namespace {

constexpr Dispute kFlushesBeforeComparing{"a subnormal number is flushed before NonZero looks at it"};
constexpr Rule kComplexOrder{
    "By convention, Unique sorts complex numbers by their real and then their imaginary parts, as numpy "
    "does.",
    Standing::convention};

// The real and the imaginary part of any number.
std::pair<Real, Real> parts_of(const Tensor& data, int64_t i) {
  return is_complex(data.type()) ? complex_value(data.type(), data.raw(i))
                                 : std::pair<Real, Real>(data.real(i), 0);
}

bool is_subnormal(ElementType type, Real part) {
  return (is_float(type) || is_complex(type)) && part != 0 &&
         std::fabs(part) < float_format(type).smallest_normal();
}

bool is_nonzero(const Node& node, const Expected& data, int64_t i) {
  const ElementType type = data.type();
  if (!data.is_exact(i) && (!is_real(type) || data.number(i).includes(0)))
    raise<NoExpectation>("element {} may or may not be zero", i);
  if (type == ElementType::string) return !data.nominal().raw(i).empty();
  const auto counts = [&](Real part) {
    if (!is_subnormal(type, part)) return part != 0;
    const ElementType part_type = is_float(type)                   ? type
                                  : type == ElementType::complex64 ? ElementType::float32
                                                                   : ElementType::float64;
    return !node.arithmetic(part_type).may_flush() || !node.takes(kFlushesBeforeComparing);
  };
  const auto [re, im] = parts_of(data.nominal(), i);
  return counts(re) || counts(im);
}

Outputs non_zero(const Node& node, const Inputs& in) {
  const Expected& data = in.tensor(0);
  std::vector<int64_t> found;
  for (int64_t i = 0; i < data.size(); ++i) {
    if (is_nonzero(node, data, i)) found.push_back(i);
  }
  const int64_t count = std::ssize(found);
  Tensor result(ElementType::int64, {data.rank(), count});
  for (int64_t column = 0; column < count; ++column) {
    const Index index = index_at(found[column], data.shape());
    for (int64_t axis = 0; axis < data.rank(); ++axis) result.set_integer(axis * count + column, index[axis]);
  }
  return {Expected(std::move(result))};
}

// Orders numbers by value, and strings by their bytes.
using ElementKey = std::tuple<Real, Real, std::string_view>;

ElementKey key_of(const Node& node, const Tensor& data, int64_t i) {
  if (data.type() == ElementType::string) return {0, 0, data.raw(i)};
  const auto [re, im] = parts_of(data, i);
  if (is_subnormal(data.type(), re) || is_subnormal(data.type(), im))
    node.mark_unfair("a port that flushes finds fewer distinct values");
  if (!std::isnan(re) && !std::isnan(im)) return {re, im, ""};
  node.mark_unfair("nothing says whether NaNs are equal, or where they are sorted");
  return {kInfinity, kInfinity, "nan"};
}

// For each distinct slice along the axis, in the order of the output, the positions at which it occurs.
std::vector<std::vector<int64_t>> occurrences(const Node& node, const Tensor& data, int64_t axis) {
  check_element_count(data.dim(axis));
  std::vector<std::vector<ElementKey>> slices(data.dim(axis));
  for_each_index(data.shape(),
                 [&](const Index& at, int64_t i) { slices[at[axis]].push_back(key_of(node, data, i)); });
  std::map<std::vector<ElementKey>, std::vector<int64_t>> ascending;
  for (int64_t position = 0; position < data.dim(axis); ++position)
    ascending[std::move(slices[position])].push_back(position);
  std::vector<std::vector<int64_t>> groups;
  groups.reserve(ascending.size());
  for (auto& [key, positions] : ascending) groups.push_back(std::move(positions));
  if (!node.flag("sorted")) std::ranges::sort(groups);
  return groups;
}

// Equal slices can still differ in the signs of their zeros, and any of them may stand for the rest.
void accept_any_occurrence(const Expected& data, int64_t axis, const Tensor& inverse, Expected& distinct) {
  Index to;
  for_each_index(data.shape(), [&](const Index& at, int64_t i) {
    to = at;
    to[axis] = static_cast<int64_t>(inverse.integer(at[axis]));
    const int64_t offset = offset_of(to, distinct.shape());
    if (!same_element(data.type(), data.nominal().raw(i), distinct.nominal().raw(offset)))
      distinct.also_accept(offset, data, i);
  });
}

Outputs unique(const Node& node, const Inputs& in) {
  const Expected data = node.has("axis") ? in.exact(0) : in.exact(0).reshaped({in.tensor(0).size()});
  const int64_t axis = normalize_axis(node.attr_or<int64_t>("axis", 0), data.rank());
  const auto groups = occurrences(node, data.nominal(), axis);
  std::vector<int64_t> firsts(groups.size());
  std::vector<int64_t> counts(groups.size());
  Tensor inverse(ElementType::int64, {data.dim(axis)});
  for (size_t group = 0; group < groups.size(); ++group) {
    firsts[group] = groups[group].front();
    counts[group] = std::ssize(groups[group]);
    for (const int64_t position : groups[group]) inverse.set_integer(position, group);
  }
  Expected distinct = slices_at(data, axis, firsts);
  accept_any_occurrence(data, axis, inverse, distinct);

  Outputs outputs{distinct, Expected(Tensor::list(ElementType::int64, firsts)), Expected(inverse),
                  Expected(Tensor::list(ElementType::int64, counts))};
  if (is_complex(data.type()) && node.flag("sorted")) {
    for (ExpectedValue& output : outputs) {
      for (int64_t i = 0; i < output.tensor.size(); ++i) output.tensor.set_rule(i, kComplexOrder);
    }
  }
  return outputs;
}

const DefineOperators kSearching({
    {.name = "NonZero",
     .versions = {9, 13},
     .evaluate = non_zero,
     .shape_rule = {"NonZero gives int64 of shape [rank, count], so [0, count] for a scalar; NaN counts, and "
                    "-0 and the empty string do not."},
     .value_rule = {"Each column of NonZero holds the coordinates of one element that is not zero, in "
                    "row-major order."}},
    {.name = "Unique",
     .versions = {11},
     .evaluate = unique,
     .shape_rule = {"Unique has one entry for each distinct element, or slice along the axis; its other "
                    "outputs are 1-D int64."},
     .value_rule = {"Unique lists the distinct values ascending, or by first occurrence if sorted is 0; "
                    "indices, inverse_indices and counts follow that order."}},
});

}  // namespace
}  // namespace opcert
