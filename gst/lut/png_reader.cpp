// 3D LUTs stored as PNG images.
#include <spng.h>

#include <cmath>
#include <memory>

#include "gst/lut/identity.hpp"
#include "gst/lut/png_layout.hpp"

namespace gstcl {
namespace {

Status check_png(int code) {
  if (code == SPNG_OK || code == SPNG_EOI) return {};
  return lut_error(
      format_string(" The PNG image is truncated or corrupt: %s.", spng_strerror(code)));
}

// Gamma chunks are ignored: the samples are LUT values.
Result<LutImage> decode_image(FILE* file) {
  const std::unique_ptr<spng_ctx, void (*)(spng_ctx*)> decoder(spng_ctx_new(0), spng_ctx_free);
  constexpr size_t kMaxMetadataBytes = size_t{16} << 20;
  spng_set_chunk_limits(decoder.get(), kMaxMetadataBytes, kMaxMetadataBytes);
  spng_ihdr header{};
  TRY(check_png(spng_set_png_file(decoder.get(), file)));
  TRY(check_png(spng_get_ihdr(decoder.get(), &header)));
  const size_t pixel_count = size_t{header.width} * header.height;
  LutImage image{header.width, header.height,
                 static_cast<size_t>(std::lround(std::cbrt(pixel_count))),
                 std::max<int>(header.bit_depth, 8)};
  if (image.cube_size < 2 || image.cube_size > kMaxCubeSize ||
      image.cube_size * image.cube_size * image.cube_size != pixel_count) {
    return lut_error(format_string(" A %ux%u image does not hold a cube of size 2 to 256.",
                                   header.width, header.height));
  }
  TRY(check_png(
      spng_decode_image(decoder.get(), nullptr, 0, SPNG_FMT_RGBA16, SPNG_DECODE_PROGRESSIVE)));
  spng_row_info row{};
  while (spng_get_row_info(decoder.get(), &row) == SPNG_OK) {
    const size_t start = row.row_num * image.width;
    image.pixels.resize(std::max(image.pixels.size(), start + image.width));
    TRY(check_png(spng_decode_row(decoder.get(), &image.pixels[start],
                                  image.width * sizeof(LutImage::Pixel))));
  }
  if (image.pixels.size() != pixel_count) TRY(check_png(SPNG_IO_EOF));
  return image;
}

}  // namespace

Result<Lut> read_png(FILE* file, LutLayout layout) {
  const LutImage image = TRY(decode_image(file));
  const double max_code = (1 << image.bit_depth) - 1;
  return simplify_identity({.cube = TRY(extract_cube(image, layout))}, 0.5 / max_code);
}

}  // namespace gstcl
