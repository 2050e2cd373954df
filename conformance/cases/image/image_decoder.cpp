#include <leptonica/allheaders.h>

#include <algorithm>
#include <array>
#include <memory>

#include "conformance/cases/draft.h"
#include "reference/ops/image/image_codec.h"
#include "reference/values/errors.h"

namespace opcert {
namespace {

enum class FileFormat { pnm, plain_pnm, bmp, png, tiff, webp, jpeg2000, jpeg, lossy_webp };
enum class Colours { rgb, grey, bilevel, palette, rgba };

Colours choose_colours(Draft& draft, FileFormat format) {
  using enum Colours;
  switch (format) {
    case FileFormat::webp:
    case FileFormat::lossy_webp:
      return rgb;
    case FileFormat::jpeg:
    case FileFormat::jpeg2000:
      return draft.pick("colours", {rgb, rgb, rgb, grey});
    case FileFormat::pnm:
    case FileFormat::plain_pnm:
      return draft.pick("colours", {rgb, grey, bilevel});
    default:
      return draft.pick("colours",
                        {rgb, grey, rgb, bilevel, palette, format == FileFormat::png ? rgba : rgb});
  }
}

// Noise; or for a lossy format a gentle slope in each channel, far from the other channels and from clipping.
void paint(PIX* pix, Random& random, bool smooth) {
  std::array<std::array<int64_t, 3>, 3> planes{};
  const uint64_t first = random.below(3);
  for (size_t channel = 0; channel < 3; ++channel) {
    planes[channel] = {70 + 55 * static_cast<int64_t>((first + channel) % 3), random.between(-20, 20),
                       random.between(-20, 20)};
  }
  const int height = pixGetHeight(pix);
  const int width = pixGetWidth(pix);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      // The same in every channel, so that it is detail of the luma.
      const int64_t texture = random.between(-20, 20);
      auto value = static_cast<l_uint32>(random.next());
      for (size_t channel = 0; channel < 3 && smooth; ++channel) {
        const auto [level, down, across] = planes[channel];
        value = value >> 8 | static_cast<l_uint32>(level + texture + down * y / height + across * x / width)
                                 << 24;
      }
      pixSetPixel(pix, x, y, pixGetDepth(pix) == 32 ? value : value >> (32 - pixGetDepth(pix)));
    }
  }
}

ImagePointer picture(Draft& draft, int height, int width, Colours colours, bool smooth) {
  const int depth = colours == Colours::bilevel   ? 1
                    : colours == Colours::grey    ? 8
                    : colours == Colours::palette ? draft.pick("palette depth", {8, 4})
                                                  : 32;
  ImagePointer pix(pixCreate(width, height, depth));
  Random random = draft.random("pixels");
  paint(pix.get(), random, smooth);
  if (colours == Colours::rgba) pixSetSpp(pix.get(), 4);
  if (colours == Colours::palette) {
    PIXCMAP* palette = pixcmapCreate(depth);
    for (int entry = 0; entry < 1 << depth; ++entry) {
      const auto colour = static_cast<int>(random.below(1 << 24));
      pixcmapAddColor(palette, colour >> 16, colour >> 8 & 255, colour & 255);
    }
    pixSetColormap(pix.get(), palette);
  }
  return pix;
}

// The text form of PBM, PGM and PPM.
std::string pnm_text(PIX* pix) {
  const int depth = pixGetDepth(pix);
  std::string text = fmt::format("P{}\n# a comment\n{} {}\n{}",
                                 depth == 1   ? 1
                                 : depth == 8 ? 2
                                              : 3,
                                 pixGetWidth(pix), pixGetHeight(pix), depth == 1 ? "" : "255\n");
  for (int y = 0; y < pixGetHeight(pix); ++y) {
    for (int x = 0; x < pixGetWidth(pix); ++x) {
      l_uint32 value = 0;
      pixGetPixel(pix, x, y, &value);
      text += depth == 32 ? fmt::format("{} {} {}\n", value >> 24, value >> 16 & 255, value >> 8 & 255)
                          : fmt::format("{}\n", value);
    }
  }
  return text;
}

int write_jpeg(Draft& draft, PIX* pix, l_uint8** data, size_t* size) {
  // The specification's upsampling is libjpeg-turbo's, except in the narrowest images.
  const bool subsampled = pixGetWidth(pix) > 4 && !draft.one_in("full chroma", 3);
  pixSetChromaSampling(pix, subsampled ? 1 : 0);
  const int quality = draft.pick("quality", {90, 75, 98});
  return pixWriteMemJpeg(data, size, pix, quality, draft.one_in("progressive", 3) ? 1 : 0);
}

int write_file(Draft& draft, PIX* pix, FileFormat format, l_uint8** data, size_t* size) {
  switch (format) {
    case FileFormat::jpeg:
      return write_jpeg(draft, pix, data, size);
    case FileFormat::jpeg2000:
      return pixWriteMemJp2k(data, size, pix, 100, 0, L_JP2_CODEC, 0);
    case FileFormat::webp:
    case FileFormat::lossy_webp:
      return pixWriteMemWebP(data, size, pix, 90, format == FileFormat::webp ? 1 : 0);
    case FileFormat::tiff:
      return pixWriteMemTiff(data, size, pix,
                             draft.pick<int>("compression", {IFF_TIFF, IFF_TIFF_LZW, IFF_TIFF_ZIP}));
    default:
      return pixWriteMem(data, size, pix,
                         format == FileFormat::pnm   ? IFF_PNM
                         : format == FileFormat::bmp ? IFF_BMP
                                                     : IFF_PNG);
  }
}

std::string image_file(Draft& draft) {
  using enum FileFormat;
  const FileFormat format = draft.pick(
      "format", {pnm, plain_pnm, bmp, png, png, tiff, webp, jpeg2000, jpeg, jpeg, jpeg, lossy_webp});
  const bool lossy = format == jpeg || format == lossy_webp;
  int64_t height = draft.between("height", 1, lossy ? 20 : 6);
  int64_t width = draft.is(Theme::tails) ? draft.tail_length() : draft.between("width", 1, lossy ? 20 : 9);
  // Leptonica writes no smaller JPEG 2000.
  const int64_t least = draft.is(Theme::large) ? 90 : format == jpeg2000 ? 31 : 0;
  height += least;
  width += least;
  const Colours colours = choose_colours(draft, format);
  // Sharp colours show how a JPEG's chroma is upsampled.
  const bool smooth = format == lossy_webp || (format == jpeg && draft.one_in("smooth", 3));
  const ImagePointer pix = picture(draft, static_cast<int>(height), static_cast<int>(width), colours, smooth);
  if (format == plain_pnm) return pnm_text(pix.get());

  l_uint8* data = nullptr;
  size_t size = 0;
  const int failed = write_file(draft, pix.get(), format, &data, &size);
  const std::unique_ptr<l_uint8, decltype(&lept_free)> owner(data, lept_free);
  if (failed != 0) raise<std::logic_error>("Leptonica cannot write an image of {} by {}", height, width);
  return {data, data + size};
}

// What no decoder can read: nothing, text, or the first bytes of a file.
std::string no_image(Draft& draft) {
  using namespace std::string_literals;
  return draft.pick("no image", {""s, "these thirty bytes are no image"s, "\x89PNG\r\n\x1A\n\0\0\0\rIHDR"s,
                                 "\xFF\xD8\xFF\xE0"s, "BM"s, std::string(64, '\0')});
}

void image_decoder(Draft& draft) {
  silence_image_library();
  draft.optional_attribute<std::string>("pixel_format", {"RGB", "BGR", "Grayscale"});
  const std::string stream = draft.is(Theme::empty) ? no_image(draft) : image_file(draft);
  draft.input(Tensor::unpack(ElementType::uint8, {std::ssize(stream)}, stream));
}

const DefineGenerator kImageDecoder({
    .name = "ImageDecoder",
    .themes = {Theme::empty, Theme::tails, Theme::large},
    .weight = 6,
    .generate = image_decoder,
});

}  // namespace
}  // namespace opcert
