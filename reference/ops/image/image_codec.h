#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct Pix;

// Decodes image files with Leptonica, which wraps each format's usual library.
namespace opcert {

// How far two conforming decoders may differ on a file.
enum class ImageCoding { lossless, jpeg, subsampled_jpeg, lossy_webp, irreversible_jpeg2000 };

struct DecodedImage {
  int64_t height = 0;
  int64_t width = 0;
  // Red, green and blue for each pixel, row by row.
  std::string rgb;
  // The luma that a colour JPEG stores, which differs from that of `rgb` where a colour was clipped.
  std::string stored_luma;
  ImageCoding coding = ImageCoding::lossless;
  bool is_grey = false;
  bool has_alpha = false;

  int sample(int64_t pixel, int64_t channel) const { return static_cast<uint8_t>(rgb[3 * pixel + channel]); }
};

// Nothing if the stream is surely no image. Throws NoExpectation for one that decoders may differ on: a
// damaged file, a format that ONNX does not list, or a variant with no agreed 8-bit form.
std::optional<DecodedImage> decode_image(std::string stream);

struct DestroyImage {
  void operator()(Pix* pix) const;
};
using ImagePointer = std::unique_ptr<Pix, DestroyImage>;

// Keeps Leptonica from writing to stderr.
void silence_image_library();

}  // namespace opcert
