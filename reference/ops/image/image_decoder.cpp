#include <algorithm>
#include <array>

#include "reference/engine/operator.h"
#include "reference/ops/image/image_codec.h"

namespace opcert {
namespace {

constexpr Rule kEmptyOnFailure{"ImageDecoder returns an empty matrix for a stream that it cannot decode."};
constexpr Rule kLuma{
    "ImageDecoder does not say how a colour becomes grey; the convention is 0.299 R + 0.587 G + 0.114 B.",
    Standing::convention};
constexpr Rule kAlpha{
    "ImageDecoder does not say what becomes of an alpha channel; the convention is to drop it.",
    Standing::convention};
constexpr Rule kChromaAtTheEdge{
    "ImageDecoder does not say how chroma is upsampled at the edge of a JPEG; the convention repeats the "
    "last "
    "sample.",
    Standing::convention};
constexpr Rule kUsualDecoder{
    "The format leaves this sample to the decoder; the convention is to stay close to its usual library.",
    Standing::convention};

constexpr std::array<Real, 3> kLumaWeights{0.299L, 0.587L, 0.114L};

// A conforming JPEG decoder is within 1 of the exact inverse DCT, so two are within 2 of each other.
constexpr Real kJpegSampleError = 2;
// What an error of 1 in both Cb and Cr does to red, green and blue.
constexpr std::array<Real, 3> kChromaGain{1.402L, 1.058L, 1.772L};

// What other decoders may give for a sample, and the convention that this rests on, if any.
struct Latitude {
  Real error = 0;
  const Rule* convention = nullptr;
};

Real luma_of(const DecodedImage& image, int64_t pixel) {
  Real luma = 0;
  for (int64_t channel = 0; channel < 3; ++channel)
    luma += kLumaWeights[channel] * image.sample(pixel, channel);
  return luma;
}

// VP8 fixes the YUV planes bit for bit, but not how chroma is upsampled. Undoing the usual 3:1 interpolation
// moves a sample by less than twice the largest step in chroma to a neighbour, unless clipping hides that
// step.
Latitude webp_latitude(const DecodedImage& image, int64_t y, int64_t x, int64_t channel) {
  const auto chroma = [&](int64_t pixel) { return image.sample(pixel, channel) - luma_of(image, pixel); };
  Real step = 0;
  bool clipped = false;
  for (int64_t row = std::max<int64_t>(y - 1, 0); row <= std::min(y + 1, image.height - 1); ++row) {
    for (int64_t column = std::max<int64_t>(x - 1, 0); column <= std::min(x + 1, image.width - 1); ++column) {
      const int64_t pixel = row * image.width + column;
      step = std::max(step, std::fabs(chroma(pixel) - chroma(y * image.width + x)));
      for (int64_t c = 0; c < 3; ++c) clipped |= image.sample(pixel, c) % 255 == 0;
    }
  }
  // Rounding hides a step of up to 1 in chroma, which is 2 in a colour; then the colours are rounded.
  return {2 * (step + 2) + 1, clipped ? &kUsualDecoder : nullptr};
}

Latitude latitude_of(const DecodedImage& image, int64_t pixel, int64_t channel) {
  const int64_t y = pixel / image.width;
  const int64_t x = pixel % image.width;
  switch (image.coding) {
    case ImageCoding::lossless:
      return {};
    case ImageCoding::jpeg:
      return {image.is_grey ? kJpegSampleError : kJpegSampleError * (1 + kChromaGain[channel]) + 1};
    case ImageCoding::subsampled_jpeg: {
      const bool edge = y == 0 || x == 0 || y == image.height - 1 || x == image.width - 1;
      // Upsampling rounds the chroma once more.
      return {kJpegSampleError + (kJpegSampleError + 1) * kChromaGain[channel] + 1,
              edge ? &kChromaAtTheEdge : nullptr};
    }
    case ImageCoding::lossy_webp:
      return webp_latitude(image, y, x, channel);
    default:
      return {2, &kUsualDecoder};
  }
}

Bounded sample_within(Real value, Real error) {
  return {.value = std::rint(value),
          .low = std::max<Real>(std::ceil(value - error), 0),
          .high = std::min<Real>(std::floor(value + error), 255)};
}

void set_channel(Expected& result, int64_t i, const DecodedImage& image, int64_t pixel, int64_t channel) {
  const Latitude latitude = latitude_of(image, pixel, channel);
  result.set(i, sample_within(image.sample(pixel, channel), latitude.error));
  if (latitude.convention != nullptr) result.set_rule(i, *latitude.convention);
  if (image.has_alpha) result.set_rule(i, kAlpha);
}

void set_luma(Expected& result, const DecodedImage& image, int64_t pixel) {
  // Rounded either way, with weights in fixed point.
  Real error = 1.25L;
  for (int64_t channel = 0; channel < 3; ++channel)
    error += kLumaWeights[channel] * latitude_of(image, pixel, channel).error;
  result.set(pixel, sample_within(luma_of(image, pixel), error));
  if (!image.stored_luma.empty()) {
    result.also_accept(pixel,
                       sample_within(static_cast<uint8_t>(image.stored_luma[pixel]), kJpegSampleError));
  }
  result.set_rule(pixel, kLuma);
}

std::optional<Objection> inspect_empty(const std::vector<const Tensor*>& outputs) {
  if (outputs[0]->size() == 0) return std::nullopt;
  return Objection{fmt::format("shape {}", to_text(outputs[0]->shape())), "no elements", &kEmptyOnFailure};
}

Outputs image_decoder(const Node& node, const Inputs& in) {
  const std::string& format = node.one_of("pixel_format", {"RGB", "BGR", "Grayscale"});
  const int64_t channels = format == "Grayscale" ? 1 : 3;
  const Tensor& stream = in.exact(0);
  require(stream.rank() == 1, "input 'encoded_stream' must be 1-D, not {}", to_text(stream.shape()));
  const std::optional<DecodedImage> image = decode_image(stream.pack());
  if (!image) {
    node.check_outputs({.inspect = inspect_empty, .frees_shape = true});
    return {Expected(ElementType::uint8, {0, 0, channels})};
  }

  Expected result(ElementType::uint8, {image->height, image->width, channels});
  for (int64_t i = 0; i < result.size(); ++i) {
    if (channels == 1 && !image->is_grey) {
      set_luma(result, *image, i);
    } else {
      set_channel(result, i, *image, i / channels, format == "BGR" ? 2 - i % 3 : i % channels);
    }
  }
  return {result};
}

const DefineOperator kImageDecoder({
    .name = "ImageDecoder",
    .versions = {20},
    .evaluate = image_decoder,
    .shape_rule =
        {"ImageDecoder gives uint8 of shape [height, width, channels]: 1 channel for Grayscale, else 3."},
    .value_rule =
        {"ImageDecoder gives the pixels of the file, top row first, in the order of pixel_format: exactly "
         "for a lossless format, and as closely as conforming decoders agree for a lossy one."},
});

}  // namespace
}  // namespace opcert
