#include <algorithm>

#include "reference/accuracy/coordinate.h"
#include "reference/accuracy/interpolation.h"
#include "reference/accuracy/number.h"
#include "reference/accuracy/sum.h"
#include "reference/ops/window/convolution.h"

namespace opcert {
namespace {

constexpr Dispute kNothingBeyondThePadding{
    "a DeformConv sample less than a pixel outside the padded input is 0, instead of fading to it"};

// A sample reads up to this many pixels along each axis.
constexpr int64_t kReach = 3;

// The pixels that a sampling location may read, in any channel.
struct Footprint {
  struct Corner {
    int64_t pixel;
    Real weight;
  };
  std::vector<Corner> corners{{0, 1}};
  // Of the location, summed over the axes.
  Real doubt = 0;
  Real weight_quantum = 1;
};

void add_axis(const Node& node, const WindowAxis& axis, const Coordinate& x, Footprint& footprint) {
  const Real doubt = x.doubt();
  if (!std::isfinite(x.value())) node.mark_unfair("an offset that is not finite names no location");
  const bool outside = x.value() + doubt <= -1 || x.value() - doubt >= axis.length;
  const bool beyond_padding = x.value() < -axis.pad_begin || x.value() > axis.length - 1 + axis.pad_end;
  if (outside || !std::isfinite(x.value()) || std::fabs(x.value()) > 2 * kMaxElements)
    footprint.corners.clear();
  if (outside) return;
  footprint.doubt += std::isfinite(x.value()) && doubt < 0.5L ? doubt : kInfinity;
  if (footprint.corners.empty()) return;
  const bool cut_off = beyond_padding && node.takes(kNothingBeyondThePadding);

  // A port that weighs the next pixel with 0 still reads it.
  const Real slack = std::min(doubt, 0.5L);
  const auto first = std::max<int64_t>(static_cast<int64_t>(std::floor(x.value() - slack)), 0);
  const auto last = std::min(static_cast<int64_t>(std::floor(x.value() + slack)) + 1, axis.length - 1);
  std::vector<Footprint::Corner> corners;
  for (const Footprint::Corner& corner : footprint.corners) {
    for (int64_t pixel = first; pixel <= last; ++pixel) {
      const Real weight = cut_off ? 0 : std::max<Real>(1 - std::fabs(x.value() - pixel), 0);
      corners.push_back({corner.pixel * axis.length + pixel, corner.weight * weight});
    }
  }
  footprint.corners = std::move(corners);
  footprint.weight_quantum *= doubt == 0 ? std::min<Real>(quantum(x.value()), 1) : 0;
}

Bounded interpolate(const Arithmetic& arithmetic, const Footprint& footprint, std::span<const Bounded> image,
                    size_t rank) {
  if (footprint.corners.empty() && std::isfinite(footprint.doubt)) return Bounded::exactly(0);
  Sample sample{.taps = 1 << rank, .weight_quantum = footprint.weight_quantum};
  bool open = !std::isfinite(footprint.doubt);
  for (const auto& [offset, weight] : footprint.corners) {
    const Bounded& pixel = image[offset];
    if (weight != 0) sample.value += weight * pixel.value;
    open |= !pixel.is_finite();
    if (open) continue;
    sample.largest = std::max(sample.largest, pixel.magnitude());
    sample.drift = std::max(sample.drift, pixel.radius());
    sample.pixel_quantum = std::min(sample.pixel_quantum, quantum(pixel.value));
  }
  if (open) return Bounded::anything(sample.value);
  // No step between two pixels exceeds twice the largest.
  sample.drift += footprint.doubt * 2 * sample.largest;
  MeanOfSamples mean(arithmetic);
  mean.add(sample);
  return mean.over(1);
}

class DeformedImages {
 public:
  DeformedImages(const Node& node, const Inputs& in, const Windows& windows, const Arithmetic& arithmetic)
      : node_(node),
        windows_(windows),
        arithmetic_(arithmetic),
        x_(in.tensor(0)),
        offsets_(in.tensor(2)),
        mask_(in.has(4) ? &in.tensor(4) : nullptr),
        groups_(node.at_least("offset_group", 1)),
        pixels_(x_.numbers()) {
    require(x_.dim(1) % groups_ == 0, "{} channels cannot be divided into {} offset groups", x_.dim(1),
            groups_);
    Shape shape = windows.each(&WindowAxis::windows,
                               {x_.dim(0), element_count(windows.each(&WindowAxis::kernel, {groups_}))});
    require(mask_ == nullptr || mask_->shape() == shape, "the mask must have the shape {}", to_text(shape));
    shape[1] = element_count({shape[1], std::ssize(windows.axes)});
    require(offsets_.shape() == shape, "the offset must have the shape {}, not {}", to_text(shape),
            to_text(offsets_.shape()));
  }

  // The masked samples of one window, as [channel, cell of the kernel].
  std::vector<Bounded> samples(int64_t batch, const Index& window) const {
    const Shape grid = windows_.each(&WindowAxis::windows);
    const int64_t place = offset_of(window, grid);
    const int64_t places = element_count(grid);
    const int64_t image_size = element_count(windows_.each(&WindowAxis::length));
    const int64_t kernel_size = windows_.kernel_size();
    const int64_t depth = x_.dim(1) / groups_;
    std::vector<Bounded> all(x_.dim(1) * kernel_size);
    if (all.empty()) return all;
    for_each_index(windows_.each(&WindowAxis::kernel, {groups_}), [&](const Index& tap, int64_t number) {
      const int64_t row = batch * groups_ * kernel_size + number;
      const Footprint footprint = footprint_of(window, tap, row * std::ssize(grid) * places + place, places);
      for (int64_t c = tap[0] * depth; c < (tap[0] + 1) * depth; ++c) {
        const auto image = std::span(pixels_).subspan((batch * x_.dim(1) + c) * image_size, image_size);
        Bounded sample = interpolate(arithmetic_, footprint, image, grid.size());
        if (mask_ != nullptr)
          sample = Number(arithmetic_, sample) * Number(arithmetic_, mask_->number(row * places + place));
        all[c * kernel_size + number % kernel_size] = sample;
      }
    });
    return all;
  }

 private:
  // `tap` starts with the offset group. The offsets for the axes start at `first` and lie `step` apart.
  Footprint footprint_of(const Index& window, const Index& tap, int64_t first, int64_t step) const {
    Footprint footprint;
    for (int64_t i = 0; i < std::ssize(window); ++i) {
      const WindowAxis& axis = windows_.axes[i];
      const Bounded offset = offsets_.number(first + i * step);
      const Coordinate regular(axis.position(window[i], tap[i + 1]), arithmetic_.coordinates());
      add_axis(node_, axis, (regular + offset.value).blurred(offset.radius()), footprint);
    }
    return footprint;
  }

  const Node& node_;
  const Windows& windows_;
  const Arithmetic& arithmetic_;
  const Expected& x_;
  const Expected& offsets_;
  const Expected* mask_;
  int64_t groups_;
  std::vector<Bounded> pixels_;
};

Outputs deform_conv(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  const Shape image = image_shape_of(x, "X");
  const Windows windows = windows_over_image(node, image, kernel_shape_of(node, in.tensor(1)));
  const FilterBank bank(x, in.tensor(1), node.at_least("group", 1));
  const Expected* bias = bias_of(in, 3, bank);
  const Arithmetic arithmetic = node.arithmetic(x.type());
  const DeformedImages images(node, in, windows, arithmetic);

  Expected y(x.type(), windows.each(&WindowAxis::windows, {x.dim(0), bank.filters}));
  const int64_t corners = element_count(Shape(std::min<size_t>(image.size(), 20), kReach));
  check_element_count(corners);
  windows.check_work_of(static_cast<Real>(y.size()) * bank.depth * corners);
  const std::vector<Bounded> weights = in.tensor(1).numbers();
  const int64_t terms = bank.depth * windows.kernel_size();
  std::vector<Bounded> samples;
  for_each_window(windows, y.shape(), false, [&](const WindowSite& site) {
    if (site.channel == 0) samples = images.samples(site.batch, site.place);
    Sum sum(arithmetic);
    for (int64_t i = 0; i < terms; ++i) {
      const Bounded& sample = samples[site.channel / bank.filters_per_group * terms + i];
      const Bounded& weight = weights[site.channel * terms + i];
      // A port may skip a sample that lies outside, or multiply its zero by the weight.
      sum.add_product(sample, weight.is_finite() ? weight : Bounded::anything(weight.value));
    }
    if (bias != nullptr) sum.add_bias(bias->number(site.channel));
    y.set(site.offset, sum.total());
  });
  return {y};
}

const DefineOperator kDeformConv({
    .name = "DeformConv",
    .versions = {19, 22},
    .evaluate = deform_conv,
    .shape_rule = {"DeformConv gives the shape that Conv would."},
    .value_rule =
        {"DeformConv is Conv on samples that are moved by their group's offsets, interpolated linearly with "
         "zeros outside the image, and multiplied by the mask."},
});

}  // namespace
}  // namespace opcert
