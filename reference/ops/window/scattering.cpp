#include <algorithm>

#include "reference/accuracy/sum.h"
#include "reference/ops/common/axes.h"
#include "reference/ops/window/geometry.h"

// Col2Im and MaxUnpool, which put the contents of windows back into an image.
namespace opcert {
namespace {

using Offsets = std::vector<int64_t>;

constexpr Rule kUncoveredIsEmpty{"By convention, a string that no block of Col2Im covers is empty.",
                                 Standing::convention};
constexpr Dispute kIndicesCountInTheDefaultShape{
    "MaxUnpool's indices count in the shape that it would have without output_shape, as in ONNX's test"};

// A complex element cannot have a bound, so only a sum that no port can round is judged.
void add_complex(const Node& node, const Tensor& input, const Offsets& terms, Expected& output, int64_t i) {
  const ElementType part =
      input.type() == ElementType::complex64 ? ElementType::float32 : ElementType::float64;
  const Arithmetic arithmetic = node.arithmetic(part);
  Sum real(arithmetic);
  Sum imaginary(arithmetic);
  bool has_negative_zero = false;
  for (const int64_t term : terms) {
    const auto [re, im] = complex_value(input.type(), input.raw(term));
    real.add(Bounded::exactly(re));
    imaginary.add(Bounded::exactly(im));
    has_negative_zero |= (re == 0 && std::signbit(re)) || (im == 0 && std::signbit(im));
  }
  output.set_raw(i, Tensor::of(part, {2}, {real.total().value, imaginary.total().value}).pack());
  if (has_negative_zero || !real.total().is_point() || !imaginary.total().is_point()) output.leave_open(i);
}

void add_up(const Node& node, const Expected& input, const Offsets& terms, Expected& output, int64_t i) {
  if (is_float(input.type())) {
    const Arithmetic arithmetic = node.arithmetic(input.type());
    Sum sum(arithmetic);
    for (const int64_t term : terms) sum.add(input.number(term));
    output.set(i, sum.total());
  } else if (is_integer(input.type())) {
    Integer sum = 0;
    for (const int64_t term : terms) sum += input.nominal().integer(term);
    output.set_integer(i, sum);
  } else if (is_complex(input.type())) {
    add_complex(node, input.nominal(), terms, output, i);
  } else if (terms.empty()) {
    if (input.type() == ElementType::string) output.set_rule(i, kUncoveredIsEmpty);
  } else {
    output.copy(i, input, terms[0]);
    if (terms.size() == 1) return;
    node.mark_unfair("blocks overlap, but bools and strings have no sum");
    output.leave_open(i);
  }
}

Outputs col2im(const Node& node, const Inputs& in) {
  const Expected& input = in.tensor(0);
  if (!is_float(input.type())) in.exact(0);  // Only floats carry their bounds through a sum.
  const Shape image = integer_list(in.exact(1), "image_shape");
  require(image.size() >= 2, "'image_shape' must have at least 2 entries");
  const Windows windows = windows_over_image(node, image, integer_list(in.exact(2), "block_shape"));
  const int64_t block_size = windows.kernel_size();
  const int64_t blocks = element_count(windows.each(&WindowAxis::windows));
  require(input.rank() == 3 && input.dim(1) % block_size == 0 && input.dim(2) == blocks,
          "the input must have the shape [N, C * {}, {}], not {}", block_size, blocks,
          to_text(input.shape()));

  const int64_t channels = input.dim(1) / block_size;
  Expected output(input.type(), windows.each(&WindowAxis::length, {input.dim(0), channels}));
  Offsets terms;
  for_each_window(windows, output.shape(), true, [&](const WindowSite& site) {
    terms.clear();
    const int64_t first_row = (site.batch * channels + site.channel) * block_size;
    for (const WindowTap& tap : site.taps) terms.push_back((first_row + tap.kernel) * blocks + tap.source);
    add_up(node, input, terms, output, site.offset);
  });
  return {output};
}

// Where several elements have one index, any of them may be the last to be written.
Expected scattered(const Expected& x, const Offsets& indices, const Shape& shape) {
  Expected output(x.type(), shape);
  std::vector<bool> written(output.size());
  for (int64_t i = 0; i < x.size(); ++i) {
    if (written[indices[i]]) {
      output.also_accept(indices[i], x, i);
    } else {
      output.copy(indices[i], x, i);
    }
    written[indices[i]] = true;
  }
  return output;
}

// ONNX's test unpools into the `usual` shape, and then pads the ends up to the requested one.
Expected scattered_as_in_the_test(const Expected& x, Offsets indices, const Shape& usual, const Shape& shape,
                                  bool fits) {
  if (!fits) {
    Expected output(x.type(), shape);
    output.leave_all_open();
    return output;
  }
  for (int64_t& index : indices) index = offset_of(index_at(index, usual), shape);
  return scattered(x, indices, shape);
}

Outputs max_unpool(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  const Windows windows =
      image_under_windows(node, image_shape_of(x, "X"), node.attr<std::vector<int64_t>>("kernel_shape"));
  require(in.tensor(1).shape() == x.shape(), "the indices must have the shape of X, {}", to_text(x.shape()));
  const Shape shape = in.has(2) ? integer_list(in.exact(2), "output_shape")
                                : windows.each(&WindowAxis::length, {x.dim(0), x.dim(1)});
  require(std::ssize(shape) == x.rank(), "'output_shape' must have {} entries", x.rank());
  if (shape[0] != x.dim(0) || shape[1] != x.dim(1))
    node.mark_unfair("'output_shape' changes the batch or the channels");
  const Offsets indices = in.exact(1).integers();
  const int64_t size = element_count(shape);
  for (const int64_t index : indices)
    require(0 <= index && index < size, "index {} is outside an output of {} elements", index, size);

  Shape usual{x.dim(0), x.dim(1)};
  for (const WindowAxis& axis : windows.axes) usual.push_back(std::max<int64_t>(axis.length, 0));
  if (in.has(2) && usual != shape && std::ranges::equal(usual, shape, std::less_equal())) {
    const int64_t usual_size = element_count(usual);
    const bool fits = std::ranges::all_of(indices, [&](int64_t index) { return index < usual_size; });
    if (!fits) node.allow_refusal("an index lies outside the shape in which ONNX's test counts");
    if (node.takes(kIndicesCountInTheDefaultShape))
      return {scattered_as_in_the_test(x, indices, usual, shape, fits)};
  }
  return {scattered(x, indices, shape)};
}

const DefineOperators kScatterings({
    {.name = "Col2Im",
     .versions = {18},
     .evaluate = col2im,
     .shape_rule = {"Col2Im gives [N, C] followed by image_shape."},
     .value_rule =
         {"Each pixel of Col2Im is the sum of the cells of all blocks that cover it, or 0 if none does."}},
    {.name = "MaxUnpool",
     .versions = {9, 11, 22},
     .evaluate = max_unpool,
     .shape_rule = {"MaxUnpool gives output_shape, or else stride * (length - 1) + kernel - pads on each "
                    "axis of the image."},
     .value_rule =
         {"MaxUnpool puts each element at its index in the whole flattened output, and zeros elsewhere."}},
});

}  // namespace
}  // namespace opcert
