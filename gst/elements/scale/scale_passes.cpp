#include "gst/elements/scale/scale_passes.hpp"

#include <bit>

#include "gst/base/pixel_pass.hpp"
#include "gst/color/channels.hpp"
#include "gst/color/color_space.hpp"
#include "gst/elements/convert/conversion.hpp"

namespace gstcl {
namespace {

const ProgramSource kScale("scale/scale");
const ProgramSource kScaleBaseline("scale/scale_baseline");
const ProgramSource kTranspose("scale/transpose");

// The macros of kernels/scale/scale.cl. A CPU has no loop over chunks, so its buffer is large
// enough to reduce by 64.
constexpr int kCpuChunkColumns = 2048;
constexpr int kGpuChunkColumns = 256;
constexpr int kTileMultiple = 16;
constexpr int kLumaChannel = 0b0001;
constexpr int kChromaChannels = 0b0110;
constexpr int kAlphaChannel = 0b1000;

// The scaler takes planes whose pixels each have one sample of a channel.
StreamFormat unpack_422(PassList& list, const DeviceProfile& profile, const StreamFormat& input) {
  const guint depth = input.info.finfo->depth[0];
  StreamFormat model = input;
  model.info.finfo = gst_video_format_get_info(depth == 8    ? GST_VIDEO_FORMAT_Y42B
                                               : depth == 10 ? GST_VIDEO_FORMAT_I422_10LE
                                                             : GST_VIDEO_FORMAT_I422_12LE);
  model.planes =
      list.add_scratch_frame(model, input.info.width, std::max(input.get_height(), 1)).planes;
  list.passes.push_back(make_conversion_pass(profile, input, model));
  return model;
}

// Only the planes of the result are transposed, not its `info`.
StreamFormat transpose_planes(PassList& list, const DeviceProfile& profile,
                              const StreamFormat& input) {
  StreamFormat transposed = input;
  transposed.has_chroma_layers = false;
  for (Plane& plane : transposed.planes) {
    const int stride = GST_ROUND_UP_16(plane.layout.height * plane.pixel_bytes);
    plane.layout = {.stride = stride, .width = plane.layout.height, .height = plane.layout.width};
    plane.buffer = list.add_scratch(size_t{1} * stride * plane.layout.height, "a rotated frame");
    plane.image_channels = 0;
    plane.row_alignment = 16;
  }
  list.add_simple_passes(profile, profile.tuning.transpose, kTranspose, kTranspose, input,
                         transposed);
  return transposed;
}

// `grid` is as in kernels/scale/scale.clh.
SampleLine get_sample_line(const StreamFormat& frame, int grid, Axis axis, PixelRange picture) {
  const GstVideoInfo& info = frame.info;
  const int step = grid == 0 ? 1 : 1 << get_chroma_shift(info, axis);
  const int pixel_count = axis == kWidth ? info.width : info.height;
  SampleLine line{is_chroma_cosited(info, axis) ? 0.5 : step / 2.0, step,
                  (pixel_count + step - 1) / step, pixel_count, picture};
  if (axis == kWidth || !frame.field_parity) return line;
  // A plane of one row serves for both fields.
  line.origin += *frame.field_parity * step;
  line.step *= 2;
  line.count = std::max((line.count + 1 - *frame.field_parity) / 2, 1);
  return line;
}

class ScalePassBuilder {
 public:
  ScalePassBuilder(PassList& list, const ScaleStyle& style, const ScaleGeometry& geometry,
                   const StreamFormat& input, const StreamFormat& output)
      : geometry_(geometry), input_(input), output_(output), loaded_(input) {
    select_channels();
    for (int grid = 0; grid < get_grid_count(); ++grid) add_grid(style.method, grid);
    set_borders(style.border_color);
    firsts_ = list.add_table(bank_, std::as_bytes(std::span(bank_->firsts)));
    weights_ = list.add_table(bank_, std::as_bytes(std::span(bank_->weights)));
  }

  Pass make_pass(const DeviceProfile& profile) const {
    const int row_multiple = 1 << get_chroma_shift(output_.info, kHeight);
    const bool is_cpu = profile.tuning.uses_simd_work_items;
    const int chunk_columns = is_cpu ? kCpuChunkColumns : kGpuChunkColumns;
    Pass pass;
    const std::optional<Schedule> tiles = profile.tuning.scale({.row_multiple = row_multiple});
    const std::optional<int> tile_width =
        tiles ? find_tile_width(*tiles, chunk_columns) : std::nullopt;
    if (tiles && (tile_width || !is_cpu)) {
      Schedule schedule = *tiles;
      schedule.rows = row_multiple;
      Plane frame = output_.planes[0];
      frame.layout.width = output_.info.width;
      const int width = tile_width.value_or(kTileMultiple);
      pass.add_candidate(
          complete_launch({profile, kScale, schedule})
              .add_value(width)
              .define_macro("TILE_COLUMNS", tiles->span)
              .define_macro("TILE_ROWS", tiles->rows)
              .define_macro("CHUNK_COLUMNS", chunk_columns)
              .set_grid_in_groups(frame, is_cpu ? kMaxDimension : width, tiles->rows));
    }
    return pass.add_candidate(complete_launch(Launch::make_baseline(profile, kScaleBaseline))
                                  .set_grid(output_.info.width, output_.get_height()));
  }

 private:
  int get_grid_count() const { return channels_[1] == 0 ? 1 : 2; }

  void select_channels() {
    const GstVideoInfo& from = input_.info;
    const GstVideoInfo& to = output_.info;
    const bool is_subsampled =
        get_chroma_shift(from, kWidth) > 0 || get_chroma_shift(to, kWidth) > 0;
    channels_[0] = kLumaChannel;
    if (!GST_VIDEO_INFO_IS_GRAY(&from)) channels_.at(is_subsampled) |= kChromaChannels;
    const bool keeps_alpha = GST_VIDEO_INFO_HAS_ALPHA(&from) && GST_VIDEO_INFO_HAS_ALPHA(&to);
    weights_alpha_ =
        keeps_alpha && !GST_VIDEO_INFO_FLAG_IS_SET(&from, GST_VIDEO_FLAG_PREMULTIPLIED_ALPHA);
    if (keeps_alpha) channels_[0] |= kAlphaChannel;
    if (weights_alpha_ && channels_[1] != 0) channels_[1] |= kAlphaChannel;
    loads_as_yuv_ = is_subsampled && GST_VIDEO_INFO_IS_RGB(&from);
    if (!loads_as_yuv_) return;
    loaded_.info.finfo = to.finfo;
    loaded_.info.colorimetry.matrix = to.colorimetry.matrix;
    loaded_.info.colorimetry.range = to.colorimetry.range;
    parameters_.to_yuv =
        std::bit_cast<AffineMatrix>(chain(get_codes_to_rgb(from), get_rgb_to_codes(to)));
  }

  void add_grid(ScaleMethod method, int grid) {
    const auto add_axis = [&](Axis axis, auto add_weights) {
      const Orientation& orientation = geometry_.orientation;
      return std::invoke(add_weights, *bank_, method,
                         get_sample_line(input_, grid, orientation.get_input_axis(axis),
                                         geometry_.window.at(axis)),
                         get_sample_line(output_, grid, axis, geometry_.picture.at(axis)),
                         orientation.is_flipped.at(axis));
    };
    parameters_.grids[grid] = {add_axis(kWidth, &FilterBank::add_columns),
                               add_axis(kHeight, &FilterBank::add_rows)};
  }

  void set_borders(guint color) {
    const GstVideoInfo& to = output_.info;
    const auto get_level = [&](int shift) {
      return static_cast<float>(color >> shift & 0xff) / 255;
    };
    for (size_t c = 0; const auto& [r, g, b, offset] : get_rgb_to_codes(to))
      parameters_.border[c++] = r * get_level(16) + g * get_level(8) + b * get_level(0) + offset;
    parameters_.border[3] = (GST_VIDEO_INFO_HAS_ALPHA(&to) ? get_level(24) : 1) *
                            static_cast<float>((1 << to.finfo->depth[0]) - 1);
    // The pixels that complete the last chroma sample of an odd size are no border.
    const auto [columns, rows] = geometry_.picture;
    const int field_shift = output_.field_parity.has_value();
    parameters_.left = columns.begin;
    parameters_.right = columns.end < to.width ? columns.end : G_MAXINT;
    parameters_.top = rows.begin >> field_shift;
    parameters_.bottom = rows.end < to.height ? rows.end >> field_shift : G_MAXINT;
  }

  // The widest tile whose input fits in one chunk, together with the rest of its first and last
  // vector.
  std::optional<int> find_tile_width(const Schedule& tiles, int chunk_columns) const {
    for (int width = tiles.span; width > 0; width -= kTileMultiple) {
      bool does_fit = true;
      for (int grid = 0; grid < get_grid_count(); ++grid) {
        const int count = width >> (grid == 0 ? 0 : get_chroma_shift(output_.info, kWidth));
        does_fit &= bank_->get_max_span(parameters_.grids[grid].columns, count) + 2 * tiles.lanes <=
                    chunk_columns;
      }
      if (does_fit) return width;
    }
    return {};
  }

  Launch complete_launch(Launch launch) const {
    add_frames(launch, input_, output_, true);
    launch.add_value(Layout{.width = output_.info.width, .height = output_.get_height()});
    add_conversion_settings(launch, loaded_, output_.info);
    const auto get_input_shift = [&](Axis axis) {
      return get_chroma_shift(input_.info, geometry_.orientation.get_input_axis(axis));
    };
    if (input_.planes.size() == 4)
      launch.define_macro("CHROMA_SHIFT_X", get_input_shift(kWidth))
          .define_macro("CHROMA_SHIFT_Y", get_input_shift(kHeight));
    return launch.add_value(parameters_)
        .add_buffer(firsts_)
        .add_buffer(weights_)
        .define_macro("IN_RANGE", false)
        .define_macro("CHANNELS_0", channels_[0])
        .define_macro("CHANNELS_1", channels_[1])
        .define_macro("LOADS_AS_YUV", loads_as_yuv_)
        .define_macro("WEIGHTS_ALPHA", weights_alpha_);
  }

  const ScaleGeometry& geometry_;
  const StreamFormat& input_;
  const StreamFormat& output_;
  // The coding of the resampled channels.
  StreamFormat loaded_;
  std::array<int, 2> channels_{};
  bool loads_as_yuv_ = false;
  bool weights_alpha_ = false;
  const std::shared_ptr<FilterBank> bank_ = std::make_shared<FilterBank>();
  ScaleParameters parameters_{};
  BufferId firsts_;
  BufferId weights_;
};

}  // namespace

PassList make_scale_passes(const DeviceProfile& profile, const ScaleStyle& style,
                           const ScaleGeometry& geometry, StreamFormat input,
                           const StreamFormat& output) {
  PassList list;
  if (is_packed_422(*input.info.finfo)) input = unpack_422(list, profile, input);
  if (geometry.orientation.is_transposing) input = transpose_planes(list, profile, input);
  list.passes.push_back(ScalePassBuilder(list, style, geometry, input, output).make_pass(profile));
  return list;
}

}  // namespace gstcl
