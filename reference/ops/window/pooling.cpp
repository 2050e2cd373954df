#include <algorithm>

#include "reference/accuracy/number.h"
#include "reference/accuracy/sum.h"
#include "reference/ops/window/geometry.h"

namespace opcert {
namespace {

constexpr Rule kOverhangIsNotCounted{
    "By convention, count_include_pad counts the declared padding, but not the cells beyond it that "
    "ceil_mode adds to a window.",
    Standing::convention};
constexpr Rule kIndexOfAMaximum{
    "Each of MaxPool's Indices is the offset, in the whole unpadded input, of a largest element of its "
    "window."};
constexpr Dispute kWholeTensorIsColumnMajor{
    "storage_order=1 reverses the batch and channel axes too, not only the image's"};

constexpr std::string_view kEmptyWindow =
    "a window holds nothing but padding, and the text gives that no value";

// An input with its windows.
struct Pooling {
  const Expected& x;
  Windows windows;

  Expected output(ElementType type) const {
    return {type, windows.each(&WindowAxis::windows, {x.dim(0), x.dim(1)})};
  }
  // Where the image that `site` pools starts in `x`.
  int64_t image_start(const WindowSite& site) const {
    return (site.batch * x.dim(1) + site.channel) * (x.size() / (x.dim(0) * x.dim(1)));
  }
};

Pooling sliding(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  return {x,
          windows_over_image(node, image_shape_of(x, "X"), node.attr<std::vector<int64_t>>("kernel_shape"))};
}

Pooling global(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  require(x.rank() >= 2, "input 'X' must have a batch and channels, not the shape {}", to_text(x.shape()));
  Windows windows;
  for (int64_t axis = 2; axis < x.rank(); ++axis)
    windows.axes.push_back({.length = x.dim(axis), .kernel = x.dim(axis)});
  if (x.rank() == 2 || windows.kernel_size() == 0) node.allow_refusal("there is no image to pool");
  return {x, windows};
}

// The cells of a window that lie in the image or in its declared padding.
int64_t padded_cell_count(const Windows& windows, const Index& window) {
  int64_t count = 1;
  for (size_t i = 0; i < window.size(); ++i) {
    const WindowAxis& axis = windows.axes[i];
    const int64_t room = std::max<int64_t>(axis.length + axis.pad_end - axis.position(window[i], 0), 0);
    count *= std::min(axis.kernel, (room + axis.dilation - 1) / axis.dilation);
  }
  return count;
}

Outputs average(const Node& node, const Pooling& pooling) {
  const bool counts_padding = node.flag("count_include_pad");
  const Arithmetic arithmetic = node.arithmetic(pooling.x.type());
  const std::vector<Bounded> x = pooling.x.numbers();
  Expected y = pooling.output(pooling.x.type());
  for_each_window(pooling.windows, y.shape(), false, [&](const WindowSite& site) {
    const int64_t start = pooling.image_start(site);
    Sum sum(arithmetic);
    for (const WindowTap& tap : site.taps) sum.add(x[start + tap.source]);
    const int64_t count =
        counts_padding ? padded_cell_count(pooling.windows, site.place) : std::ssize(site.taps);
    if (site.taps.empty()) node.allow_refusal(kEmptyWindow);
    y.set(site.offset, count == 0 ? Bounded::anything(0) : sum.times(Real{1} / count));
    if (counts_padding && count != pooling.windows.kernel_size())
      y.set_rule(site.offset, kOverhangIsNotCounted);
  });
  return {y};
}

// No hardware has a pow for bfloat16, whose bound would say nothing: its functions are those of float, with
// each step rounded.
Number lp_power(const Number& size, Real exponent, const Arithmetic& in_float) {
  const Arithmetic& own = size.arithmetic();
  if (size.range().is_point() && size.value() == 0) return size;
  if (own.type() != ElementType::bfloat16) return abs(pow(size, Number(own, exponent)));
  return abs(exp((log(size.as(in_float)).as(own) * exponent).as(in_float)).as(own));
}

Outputs lp_norm(const Node& node, const Pooling& pooling) {
  const auto p = static_cast<Real>(node.at_least("p", 1));
  const Arithmetic arithmetic = node.arithmetic(pooling.x.type());
  const Arithmetic in_float = arithmetic.in(ElementType::float32);
  std::vector<Number> powers = numbers_of(pooling.x, arithmetic);
  for (Number& power : powers) power = lp_power(abs(power), p, in_float);
  Expected y = pooling.output(pooling.x.type());
  for_each_window(pooling.windows, y.shape(), false, [&](const WindowSite& site) {
    const int64_t start = pooling.image_start(site);
    Sum sum(arithmetic);
    for (const WindowTap& tap : site.taps) sum.add(powers[start + tap.source]);
    if (site.taps.empty()) node.allow_refusal(kEmptyWindow);
    y.set(site.offset, lp_power(abs(Number(arithmetic, sum.total())), 1 / p, in_float));
  });
  return {y};
}

struct Maximum {
  Bounded value;
  // The offsets at which a port may find it; the nominal one first.
  std::vector<int64_t> places;
};

// A port that flushes compares all numbers below `tiny` as zeros, and may return any of them.
Maximum maximum_of(const std::vector<Bounded>& x, int64_t start, const std::vector<WindowTap>& taps,
                   Real tiny) {
  const auto is_tiny = [&](const Bounded& n) { return n.low < tiny && n.high > -tiny; };
  int64_t best = start + taps[0].source;
  Bounded range = x[best];
  for (const WindowTap& tap : taps) {
    const Bounded& next = x[start + tap.source];
    if (next.value > x[best].value || std::isnan(next.value)) best = start + tap.source;
    range = {.value = x[best].value,
             .low = std::max(range.low, next.low),
             .high = std::max(range.high, next.high),
             .may_be_nan = range.may_be_nan || next.may_be_nan};
  }
  Maximum maximum{range.may_be_nan ? Bounded::anything(range.value) : range, {best}};
  for (const WindowTap& tap : taps) {
    const Bounded& next = x[start + tap.source];
    const bool ties_at_zero = is_tiny(range) && is_tiny(next);
    if (ties_at_zero) maximum.value.include(next);
    maximum.value.may_flush_to_zero |= ties_at_zero && next.magnitude() > 0;
    if (start + tap.source != best && (range.may_be_nan || ties_at_zero || next.high >= range.low))
      maximum.places.push_back(start + tap.source);
  }
  return maximum;
}

// A row-major offset, counted again with the axes from `first` on in column-major order.
int64_t column_major_from(int64_t first, int64_t offset, Shape shape) {
  Index index = index_at(offset, shape);
  std::reverse(index.begin() + first, index.end());
  std::reverse(shape.begin() + first, shape.end());
  return offset_of(index, shape);
}

void set_index(const Node& node, const Shape& shape, const Maximum& maximum, Expected& indices, int64_t i) {
  const auto spelled = [&](int64_t offset) {
    if (!node.flag("storage_order")) return offset;
    return column_major_from(shape[0] * shape[1] > 1 && node.takes(kWholeTensorIsColumnMajor) ? 0 : 2, offset,
                             shape);
  };
  indices.set_integer(i, spelled(maximum.places[0]));
  for (const int64_t place : std::span(maximum.places).subspan(1))
    indices.also_accept(i, Bounded::exactly(spelled(place)));
  indices.set_rule(i, kIndexOfAMaximum);
}

Outputs largest(const Node& node, const Pooling& pooling) {
  node.flag("storage_order");  // It must be 0 or 1, even without Indices.
  const ElementType type = pooling.x.type();
  const Real tiny =
      is_float(type) && node.arithmetic(type).may_flush() ? float_format(type).smallest_normal() : 0;
  const std::vector<Bounded> x = pooling.x.numbers();
  Expected y = pooling.output(type);
  Expected indices = pooling.output(ElementType::int64);
  for_each_window(pooling.windows, y.shape(), false, [&](const WindowSite& site) {
    if (site.taps.empty()) {
      node.allow_refusal(kEmptyWindow);
      y.leave_open(site.offset);
      indices.leave_open(site.offset);
      return;
    }
    const Maximum maximum = maximum_of(x, pooling.image_start(site), site.taps, tiny);
    y.set(site.offset, maximum.value);
    if (node.has_output(1)) set_index(node, pooling.x.shape(), maximum, indices, site.offset);
  });
  return node.output_count() > 1 ? Outputs{y, indices} : Outputs{y};
}

auto pool(Outputs (*reduce)(const Node&, const Pooling&), Pooling (*place)(const Node&, const Inputs&)) {
  return [=](const Node& node, const Inputs& in) { return reduce(node, place(node, in)); };
}

constexpr Rule kSlidingShape{
    "A pooling has (length + pads - dilated kernel) / stride + 1 windows on each axis, rounded as ceil_mode "
    "says, or "
    "ceil(length / stride) under auto_pad=SAME."};
constexpr Rule kGlobalShape{
    "A global pooling keeps the rank, the batch and the channels, and makes every other length 1."};

const DefineOperators kPoolings({
    {.name = "AveragePool",
     .versions = {1, 7, 10, 11, 19, 22},
     .evaluate = pool(average, sliding),
     .shape_rule = kSlidingShape,
     .value_rule =
         {"AveragePool gives the mean of each window, counting its padding only under count_include_pad."}},
    {.name = "LpPool",
     .versions = {2, 11, 18, 22},
     .evaluate = pool(lp_norm, sliding),
     .shape_rule = kSlidingShape,
     .value_rule = {"LpPool gives the p-th root of the sum of |x|^p over each window."}},
    {.name = "MaxPool",
     .versions = {1, 8, 10, 11, 12, 22},
     .evaluate = pool(largest, sliding),
     .shape_rule = kSlidingShape,
     .value_rule = {"MaxPool gives the largest element of each window, in which padding takes no part."}},
    {.name = "GlobalAveragePool",
     .versions = {1, 22},
     .evaluate = pool(average, global),
     .shape_rule = kGlobalShape,
     .value_rule = {"GlobalAveragePool gives the mean of each channel."}},
    {.name = "GlobalLpPool",
     .versions = {2, 22},
     .evaluate = pool(lp_norm, global),
     .shape_rule = kGlobalShape,
     .value_rule = {"GlobalLpPool gives the p-th root of the sum of |x|^p over each channel."}},
    {.name = "GlobalMaxPool",
     .versions = {1, 22},
     .evaluate = pool(largest, global),
     .shape_rule = kGlobalShape,
     .value_rule = {"GlobalMaxPool gives the largest element of each channel."}},
});

}  // namespace
}  // namespace opcert
