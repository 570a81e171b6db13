#include "tests/reference/zimg.hpp"

#include <zimg.h>

#include <algorithm>
#include <memory>

namespace gstcl::test {
namespace {

constexpr size_t kAlignment = 64;
using AlignedMemory = std::unique_ptr<guint16, void (*)(gpointer)>;

AlignedMemory allocate_aligned(size_t size) {
  return {static_cast<guint16*>(g_aligned_alloc0(1, size + kAlignment, kAlignment)),
          g_aligned_free};
}

zimg_image_format describe_format(const GstVideoInfo& info) {
  zimg_image_format format;
  zimg_image_format_default(&format, ZIMG_API_VERSION);
  format.width = info.width;
  format.height = info.height;
  format.pixel_type = ZIMG_PIXEL_WORD;
  format.depth = info.finfo->depth[0];
  format.subsample_w = info.finfo->w_sub[1];
  format.subsample_h = info.finfo->h_sub[1];
  format.color_family = ZIMG_COLOR_YUV;
  // Both libraries can number these as H.273 does.
  format.matrix_coefficients = static_cast<zimg_matrix_coefficients_e>(
      gst_video_color_matrix_to_iso(info.colorimetry.matrix));
  format.transfer_characteristics = static_cast<zimg_transfer_characteristics_e>(
      gst_video_transfer_function_to_iso(info.colorimetry.transfer));
  format.color_primaries = static_cast<zimg_color_primaries_e>(
      gst_video_color_primaries_to_iso(info.colorimetry.primaries));
  format.chroma_location =
      info.chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED ? ZIMG_CHROMA_LEFT : ZIMG_CHROMA_CENTER;
  return format;
}

// A copy of a picture with aligned rows.
template <class Buffer>
struct AlignedPicture {
  explicit AlignedPicture(const Picture& picture) {
    for (size_t c = 0; const Component& component : picture.components) {
      const int width = component.size.width;
      const size_t stride = GST_ROUND_UP_32(width);
      guint16* rows =
          planes.emplace_back(allocate_aligned(2 * stride * component.size.height)).get();
      for (size_t y = 0; y * width < component.samples.size(); ++y)
        std::copy_n(&component.samples[y * width], width, rows + y * stride);
      buffer.plane[c++] = {rows, static_cast<ptrdiff_t>(2 * stride), ZIMG_BUFFER_MAX};
    }
  }

  std::vector<AlignedMemory> planes;
  Buffer buffer{ZIMG_API_VERSION};
};

}  // namespace

Picture convert_with_zimg(const Picture& input, const GstVideoInfo& to) {
  const zimg_image_format source_format = describe_format(input.info);
  const zimg_image_format destination_format = describe_format(to);
  zimg_graph_builder_params options;
  zimg_graph_builder_params_default(&options, ZIMG_API_VERSION);
  options.resample_filter = options.resample_filter_uv = ZIMG_RESIZE_LANCZOS;
  options.nominal_peak_luminance = 203;
  const std::unique_ptr<zimg_filter_graph, void (*)(zimg_filter_graph*)> graph(
      zimg_filter_graph_build(&source_format, &destination_format, &options),
      zimg_filter_graph_free);
  size_t scratch_size = 0;
  g_assert_true(graph &&
                zimg_filter_graph_get_tmp_size(graph.get(), &scratch_size) == ZIMG_ERROR_SUCCESS);
  Picture output(to.finfo->format, {to.width, to.height});
  const AlignedPicture<zimg_image_buffer_const> source(input);
  const AlignedPicture<zimg_image_buffer> destination(output);
  g_assert_cmpint(zimg_filter_graph_process(graph.get(), &source.buffer, &destination.buffer,
                                            allocate_aligned(scratch_size).get(), nullptr, nullptr,
                                            nullptr, nullptr),
                  ==, ZIMG_ERROR_SUCCESS);
  return output.fill([&](int c, int x, int y) {
    return destination.planes[c].get()[y * destination.buffer.plane[c].stride / 2 + x];
  });
}

}  // namespace gstcl::test
