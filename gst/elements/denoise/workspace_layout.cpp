#include "gst/elements/denoise/workspace_layout.hpp"

#include "gst/elements/pyramid/pyramid_builder.hpp"

namespace gstcl {
namespace {

// Counts samples.
struct ImageAllocator {
  Image allocate(int width, int height) {
    const Image image{static_cast<int>(size), GST_ROUND_UP_8(width), width, height};
    size += size_t{1} * image.stride * height;
    return image;
  }

  size_t size = 0;
};

}  // namespace

Result<WorkspaceLayout> WorkspaceLayout::create(PassList& list, const StreamFormat& input) {
  WorkspaceLayout layout{.plane_count = GST_VIDEO_INFO_IS_GRAY(&input.info) ? 1 : 3};
  ImageAllocator work;
  ImageAllocator history;
  for (int index = 0; index < layout.plane_count; ++index) {
    DenoisePlane& plane = layout.workspace.planes[index];
    plane.shift_x = static_cast<int>(input.info.finfo->w_sub[index]);
    plane.shift_y = static_cast<int>(input.info.finfo->h_sub[index]);
    const Layout& size = input.planes[input.info.finfo->plane[index]].layout;
    for (int level_count = 0; Level& level : plane.levels) {
      const int width = get_reduced_dimension(size.width, level_count);
      const int height = get_reduced_dimension(size.height, level_count++);
      for (Image* image : {&level.input, &level.difference, &level.merged})
        *image = work.allocate(width, height);
      level.mean = history.allocate(width, height);
      for (Image& image : level.errors) image = history.allocate((width + 1) / 2, (height + 1) / 2);
    }
  }
  for (int level = 1; level < LEVEL_COUNT; ++level) {
    const Image& luma = layout.workspace.planes[0].levels[level].input;
    for (Image& image : layout.workspace.motion[level])
      image = work.allocate((luma.width + PATCH_STEP - 1) / PATCH_STEP,
                            (luma.height + PATCH_STEP - 1) / PATCH_STEP);
  }
  if (work.size > G_MAXINT) {
    return Error{GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
                 format_string("Memory for the denoiser, %zu bytes, is more than its limit of 4 "
                               "GiB. Use smaller frames.",
                               work.size * sizeof(guint16))};
  }
  layout.work = list.add_scratch(work.size * sizeof(guint16), "the denoiser's pyramids");
  layout.histograms = list.add_scratch(
      sizeof(int) * layout.plane_count * 2 * HISTOGRAM_COUNT * BIN_COUNT, "the noise estimate");
  // The passes of both fields list the state of both, so that neither frees the other's.
  for (int parity = 0; parity < (input.field_parity ? 2 : 1); ++parity) {
    const BufferId history_buffer =
        list.add_scratch(history.size * sizeof(guint16), "the denoiser's history");
    const BufferId noise_buffer = list.add_scratch(sizeof(Noise), "the noise estimate");
    if (parity == input.field_parity.value_or(0))
      std::tie(layout.history, layout.noise) = std::pair(history_buffer, noise_buffer);
  }
  return layout;
}

StreamFormat WorkspaceLayout::describe_frame(const StreamFormat& input, int level,
                                             Image Level::* image) const {
  constexpr int kSampleSize = sizeof(guint16);
  StreamFormat frame = input;
  frame.planes.clear();
  for (guint i = 0; std::cmp_less(i, plane_count); ++i) {
    const auto [offset, stride, width, height] = workspace.planes[i].levels[level].*image;
    frame.planes.push_back(
        {.buffer = work,
         .index = i,
         .pixel_bytes = kSampleSize,
         .channels = 1,
         .depth = 16,
         .layout = {cl_long{offset} * kSampleSize, stride * kSampleSize, width, height}});
  }
  frame.has_chroma_layers = plane_count == 3;
  return frame;
}

}  // namespace gstcl
