#include "reference/ops/image/image_codec.h"

#include <leptonica/allheaders.h>

#include <algorithm>

#include "reference/values/errors.h"
#include "reference/values/limits.h"
#include "reference/values/shape.h"

namespace opcert {
namespace {

// Leptonica reads this much to tell the format.
constexpr size_t kSignatureBytes = 12;
// No listed format but PNM has a shorter file.
constexpr size_t kShortestFile = 26;

const l_uint8* bytes_of(std::string_view stream) { return reinterpret_cast<const l_uint8*>(stream.data()); }
int byte_at(std::string_view stream, size_t i) { return i < stream.size() ? bytes_of(stream)[i] : 0; }

// Walks the marker segments of a JPEG or JPEG 2000 stream. Returns the body of the first that is wanted.
std::string_view find_segment(std::string_view stream, std::initializer_list<int> wanted) {
  for (size_t at = 2; at + 4 <= stream.size() && byte_at(stream, at) == 0xFF;) {
    if (std::ranges::count(wanted, byte_at(stream, at + 1)) > 0) return stream.substr(at + 4);
    at += 2 + 256 * byte_at(stream, at + 2) + byte_at(stream, at + 3);
  }
  raise<NoExpectation>("the reference cannot tell how the image is coded");
}

ImageCoding jpeg_coding(std::string_view stream, int64_t width) {
  // Baseline, extended and progressive frames.
  const std::string_view frame = find_segment(stream, {0xC0, 0xC1, 0xC2});
  const int components = byte_at(frame, 5);
  const int luma_sampling = byte_at(frame, 7);
  if (components == 1) return ImageCoding::jpeg;
  const bool plain_chroma = components == 3 && byte_at(frame, 10) == 0x11 && byte_at(frame, 13) == 0x11;
  if (plain_chroma && luma_sampling == 0x11) return ImageCoding::jpeg;
  // In a narrower image libjpeg-turbo, which the specification names, does not upsample as it describes.
  if (plain_chroma && (luma_sampling == 0x21 || luma_sampling == 0x22) && width > 4)
    return ImageCoding::subsampled_jpeg;
  raise<NoExpectation>("the specification does not say how this JPEG's components become colours");
}

ImageCoding coding_of(std::string_view stream, int format, int64_t width) {
  if (format == IFF_JFIF_JPEG) return jpeg_coding(stream, width);
  if (format == IFF_WEBP)
    return stream.substr(12, 4) == "VP8L" ? ImageCoding::lossless : ImageCoding::lossy_webp;
  if (format != IFF_JP2) return ImageCoding::lossless;
  const size_t codestream = std::min(stream.find("\xFF\x4F\xFF\x51"), stream.size());
  const bool reversible = byte_at(find_segment(stream.substr(codestream), {0x52}), 9) == 1;
  return reversible ? ImageCoding::lossless : ImageCoding::irreversible_jpeg2000;
}

bool is_listed(int format) {
  return format == IFF_BMP || format == IFF_JFIF_JPEG || format == IFF_JP2 || format == IFF_PNG ||
         format == IFF_PNM || format == IFF_WEBP || (L_FORMAT_IS_TIFF(format) && format != IFF_TIFF_JPEG);
}

// Decoders differ on such a file, and these two libraries would complain on stderr.
bool is_cut_short(std::string_view stream, int format) {
  const std::string_view ending = format == IFF_PNG         ? "IEND\xAE\x42\x60\x82"
                                  : format == IFF_JFIF_JPEG ? "\xFF\xD9"
                                                            : "";
  return stream.rfind(ending) == std::string_view::npos;
}

// The first `channels` of red, green and blue.
std::string samples_of(const ImagePointer& picture, int channels) {
  const ImagePointer colours(picture != nullptr ? pixConvertTo32(picture.get()) : nullptr);
  if (colours == nullptr)
    raise<NoExpectation>("the image is damaged, or of a variant that the reference lacks");
  std::string samples;
  for (int y = 0; y < pixGetHeight(colours.get()); ++y) {
    const l_uint32* row = pixGetData(colours.get()) + int64_t{y} * pixGetWpl(colours.get());
    for (int x = 0; x < pixGetWidth(colours.get()); ++x) {
      for (int channel = 0; channel < channels; ++channel)
        samples += static_cast<char>(row[x] >> (24 - 8 * channel));
    }
  }
  return samples;
}

int64_t little_endian_int32(std::string_view stream, size_t at) {
  uint32_t bits = 0;
  for (size_t i = 4; i-- > 0;) bits = bits << 8 | byte_at(stream, at + i);
  return static_cast<int32_t>(bits);
}

void check_pixel_count(int64_t height, int64_t width) {
  check_element_count(checked_element_count({height, width, 3}).value_or(kMaxElements + 1));
}

// Reads the header, so that nothing too large is decoded.
void check_header(std::string_view stream) {
  int format = IFF_UNKNOWN;
  int width = 0;
  int height = 0;
  int bits = 0;
  int channels = 0;
  int has_palette = 0;
  if (stream.starts_with("BM")) {
    // pixReadHeaderMem would decode all of a BMP. A negative height means top row first.
    return check_pixel_count(std::abs(little_endian_int32(stream, 22)), little_endian_int32(stream, 18));
  }
  if (pixReadHeaderMem(bytes_of(stream), stream.size(), &format, &width, &height, &bits, &channels,
                       &has_palette) != 0 ||
      !is_listed(format) || bits > 8) {
    raise<NoExpectation>("the image is damaged, or has no agreed form with 8 bits");
  }
  check_pixel_count(height, width);
}

}  // namespace

void DestroyImage::operator()(Pix* pix) const { pixDestroy(&pix); }

void silence_image_library() {
  [[maybe_unused]] static const int kFormerSeverity = setMsgSeverity(L_SEVERITY_NONE);
}

std::optional<DecodedImage> decode_image(std::string stream) {
  silence_image_library();
  const size_t size = stream.size();
  stream.resize(std::max(size, kSignatureBytes), '\n');
  int format = IFF_UNKNOWN;
  findFileFormatBuffer(bytes_of(stream), &format);
  if (format == IFF_UNKNOWN || (format != IFF_PNM && size < kShortestFile)) return std::nullopt;
  if (!is_listed(format)) raise<NoExpectation>("the specification does not list the image's format");
  if (is_cut_short(stream, format)) raise<NoExpectation>("the image file is cut short");
  check_header(stream);

  const ImagePointer picture(pixReadMem(bytes_of(stream), stream.size()));
  DecodedImage image{.rgb = samples_of(picture, 3)};
  image.height = pixGetHeight(picture.get());
  image.width = pixGetWidth(picture.get());
  image.coding = coding_of(stream, format, image.width);
  image.has_alpha = pixGetSpp(picture.get()) == 4;
  image.is_grey = pixGetDepth(picture.get()) < 32 && pixGetColormap(picture.get()) == nullptr;
  if (format == IFF_JFIF_JPEG && !image.is_grey) {
    const ImagePointer luma(
        pixReadMemJpeg(bytes_of(stream), stream.size(), 0, 1, nullptr, L_JPEG_READ_LUMINANCE));
    image.stored_luma = samples_of(luma, 1);
  }
  return image;
}

}  // namespace opcert
