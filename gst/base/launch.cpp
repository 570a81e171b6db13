#include "gst/base/launch.hpp"

#include <bit>

namespace gstcl {
namespace {

using enum Launch::Argument::Kind;

size_t divide_rounding_up(int length, int part) { return (length + part - 1) / part; }

std::string format_macro(const std::string& name, int value) {
  return " -D" + name + "=" + std::to_string(value);
}

}  // namespace

Launch::Launch(const DeviceProfile& profile, const ProgramSource& source, Schedule schedule)
    : Launch(profile, source, schedule, false) {}

Launch Launch::make_baseline(const DeviceProfile& profile, const ProgramSource& source, int lanes,
                             bool has_single_item_groups) {
  // PassRunner halves this if the kernel's own limit is lower.
  const size_t limit =
      std::min({size_t{64}, profile.max_group_size, profile.max_group_dimensions[0]});
  const int group_size = has_single_item_groups ? 1 : static_cast<int>(std::bit_floor(limit));
  return {profile, source, {lanes, lanes, 1, group_size, 1, false}, true};
}

// Keeping denormals would make NVIDIA's exp2 three instructions instead of one.
Launch::Launch(const DeviceProfile& profile, const ProgramSource& source, Schedule schedule,
               bool is_baseline)
    : source_(&source),
      schedule_(schedule),
      is_baseline_(is_baseline),
      options_("-w -cl-denorms-are-zero") {
  const bool uses_simd = profile.tuning.uses_simd_work_items && !is_baseline;
  // A CPU loads vectors from any address.
  schedule_.specializes_alignment &= !uses_simd;
  define_macro("CPU", uses_simd).define_macro("HAS_FMA", profile.has_fast_fma);
  define_macro("LANES", schedule.lanes)
      .define_macro("SPAN", schedule.span)
      .define_macro("ROWS", schedule.rows);
  if (!is_baseline || schedule.group_x == 1)
    define_macro("GROUP_X", schedule.group_x).define_macro("GROUP_Y", schedule.group_y);
}

Launch& Launch::add_input(const Plane& plane) {
  return add_plane("src" + std::to_string(input_count_++), plane);
}

Launch& Launch::add_output(const Plane& plane) {
  if (output_count_ == 0) {
    set_grid(plane.layout.width, plane.layout.height)
        .define_macro("LAYERED", plane.layer_count > 0);
    work_item_counts_[2] = std::max(plane.layer_count, 1);
  }
  return add_plane("dst" + std::to_string(output_count_++), plane);
}

Launch& Launch::add_plane(const std::string& name, const Plane& plane) {
  define_macro(name + "_BYTES", plane.pixel_bytes).define_macro(name + "_CHANNELS", plane.channels);
  define_macro(name + "_DEPTH", plane.depth).define_macro(name + "_PAD", plane.shift);
  define_macro(name + "_IMAGE", plane.image_channels);
  const int vector_bytes = plane.get_task().get_vector_lanes(schedule_.lanes) * plane.pixel_bytes;
  if (schedule_.specializes_alignment && plane.pixel_bytes != 3 &&
      plane.row_alignment < vector_bytes) {
    specialize(name + "_ALIGNMENT", plane.row_alignment);
  }
  arguments_.push_back({.buffer = plane.buffer, .plane_index = plane.index});
  if (plane.buffer.kind != BufferId::Kind::kFrame) return add_value(plane.layout);
  arguments_.push_back({kLayout, plane.buffer, plane.index, plane.layer_count == 2});
  return *this;
}

Launch& Launch::add_buffer(BufferId buffer) {
  arguments_.push_back({.buffer = buffer});
  return *this;
}

Launch& Launch::add_bytes(std::span<const std::byte> bytes) {
  arguments_.push_back({.kind = kValue, .value = {bytes.begin(), bytes.end()}});
  return *this;
}

Launch& Launch::add_frame_info() {
  arguments_.push_back({kFrameInfo});
  return *this;
}

Launch& Launch::set_user_code(std::shared_ptr<const UserCode> code) {
  user_code_ = std::move(code);
  return *this;
}

Launch& Launch::define_macro(const std::string& name, int value) {
  options_ += format_macro(name, value);
  return *this;
}

Launch& Launch::specialize(const std::string& name, int value) {
  specializations_ += format_macro(name, value);
  return *this;
}

Launch& Launch::set_grid(int width, int height) {
  work_item_counts_[0] = divide_rounding_up(width, schedule_.span);
  work_item_counts_[1] = divide_rounding_up(height, schedule_.rows);
  return *this;
}

Launch& Launch::set_layer_count(size_t count) {
  work_item_counts_[2] = count;
  return *this;
}

Launch& Launch::set_group_count(size_t count) {
  work_item_counts_[0] = count * schedule_.group_x;
  work_item_counts_[1] = schedule_.group_y;
  return *this;
}

Launch& Launch::set_grid_in_groups(const Plane& plane, int group_width, int group_height) {
  work_item_counts_[0] = divide_rounding_up(plane.layout.width, group_width) * schedule_.group_x;
  work_item_counts_[1] = divide_rounding_up(plane.layout.height, group_height) * schedule_.group_y;
  return *this;
}

Launch Launch::without_specializations() const {
  Launch general = *this;
  general.specializations_.clear();
  return general;
}

bool Launch::fits_device(const DeviceProfile& profile) const {
  const size_t width = schedule_.group_x;
  const size_t height = schedule_.group_y;
  return width * height <= profile.max_group_size && width <= profile.max_group_dimensions[0] &&
         height <= profile.max_group_dimensions[1];
}

KernelVariant Launch::get_variant() const {
  KernelVariant variant{
      source_,
      user_code_,
      options_ + specializations_,
      {static_cast<size_t>(schedule_.group_x), static_cast<size_t>(schedule_.group_y)}};
  for (const Argument& argument : arguments_) {
    const std::array sizes{sizeof(cl_mem), sizeof(Layout), argument.value.size(),
                           sizeof(FrameInfo)};
    variant.argument_sizes.push_back(sizes.at(std::to_underlying(argument.kind)));
  }
  return variant;
}

}  // namespace gstcl
