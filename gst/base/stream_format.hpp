// What configure_passes() knows about the frames of a pad, or about a scratch frame.
#pragma once

#include <optional>
#include <vector>

#include "gst/cl/device/tuning.hpp"
#include "gst/cl/memory/frame.hpp"

namespace gstcl {

// Names device memory, which is bound to a kernel's argument when a frame is processed.
struct BufferId {
  enum class Kind {
    kNone,
    // `index` is 0 for the input, and counts the outputs from 1.
    kFrame,
    // The others index the arrays of a PassList.
    kScratch,
    kConstants,
    kTable,
    // The buffer that leaves with the frame in a meta.
    kMeta
  };

  Kind kind = Kind::kNone;
  size_t index = 0;
};

struct Plane {
  // The `depth` of 32-bit floats; see kernels/common/plane.clh.
  static constexpr int kFloatDepth = 32;

  // The properties that tuning tables depend on.
  Task get_task() const;

  BufferId buffer;
  // Among the planes of its frame.
  guint index = 0;
  int pixel_bytes = 0;
  int channels = 0;
  // The bits of a sample, and the unused bits below them.
  int depth = 0;
  int shift = 0;
  // As in FramePlane.
  int image_channels = 0;
  // In bytes, up to 16: every row starts at a multiple of this.
  int row_alignment = 16;
  // The planes of a frame get their offset and stride when they are bound.
  Layout layout{};
  // How many planes of this shape one launch covers, from this one on. 0 is one, without the
  // kernel's support for layers.
  int layer_count = 0;
};

// The properties of a frame's memory that select kernels. They can change between two frames.
struct MemoryLayout {
  explicit MemoryLayout(const Frame& frame);
  bool operator==(const MemoryLayout&) const = default;

  std::array<guint8, GST_VIDEO_MAX_PLANES> image_channels{};
  std::array<guint8, GST_VIDEO_MAX_PLANES> row_alignments{};
  // Whether planes 1 and 2 have the same buffer and stride, so that one launch can cover both.
  bool has_chroma_layers = false;
};

// The pixels from `begin` up to `end` on one axis.
struct PixelRange {
  bool operator==(const PixelRange&) const = default;
  int get_length() const { return end - begin; }

  int begin;
  int end;
};

// Columns, then rows.
using Rectangle = std::array<PixelRange, 2>;

struct StreamFormat {
  // Describes frames whose memory is laid out like that of `frame`.
  StreamFormat(const Frame& frame, BufferId buffer);

  // The same format and kind of memory at another size, in the default layout.
  StreamFormat with_size(int width, int height) const;

  // Of plane 0. In a field, the height is the field's.
  int get_width() const { return planes[0].layout.width; }
  int get_height() const { return planes[0].layout.height; }

  // As it was negotiated.
  GstVideoInfo info;
  std::vector<Plane> planes;
  bool has_chroma_layers;
  // 0 if the planes hold the even rows of an interlaced frame, and 1 for the odd rows.
  std::optional<int> field_parity;
  // Of an input: the brightest light in cd/m2, if the caps give it, and with
  // ElementInfo::scales_crops the part of the frame that a crop meta selects.
  std::optional<double> peak_luminance;
  std::optional<Rectangle> window;
  // Of an output: N for the pad src_N, and whether caps or properties asked for its size.
  guint pad_index = 0;
  bool is_size_requested = false;
};

}  // namespace gstcl
