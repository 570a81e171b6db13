// The tuning table: how each tuned kernel divides its work on one family of devices.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

namespace gstcl {

// The largest width or height of a frame.
inline constexpr int kMaxDimension = 16384;

// The part of a plane that a work-item and a work-group take; see kernels/common/lanes.clh.
struct Schedule {
  bool operator==(const Schedule&) const = default;

  // Pixels in a vector.
  int lanes = 1;
  // Columns and rows of a work-item.
  int span = 1;
  int rows = 1;
  int group_x = 1;
  int group_y = 1;
  // Whether unaligned rows get a specialized variant. Kernels that read a tile of local memory gain
  // under 5% from one.
  bool specializes_alignment = true;
  // How many of its `rows` a work-item keeps in registers at once, in the block kernels.
  int block_rows = 0;
};

// What a schedule can depend on.
struct Task {
  // Of the input plane. `channels` counts U and V together where one kernel filters both.
  int pixel_bytes = 1;
  int channels = 1;
  int depth = 8;
  int width = 0;
  int height = 0;
  // Whether every row starts at a multiple of 16 bytes.
  bool has_aligned_rows = true;
  // Of a window or a convolution kernel.
  int radius = 0;
  // Weights of a convolution kernel, or input samples under an output sample along one axis.
  int tap_count = 0;
  int output_height = 0;
  // 2 where a work-item must take both rows of a chroma sample.
  int row_multiple = 1;

  // As many pixels as a GPU moves with one 16-byte access, up to `max_lanes`.
  int get_vector_lanes(int max_lanes) const { return std::min(16 / pixel_bytes, max_lanes); }
};

// Returns nothing where the kernel should not be used for the task.
using ScheduleRule = std::optional<Schedule> (*)(const Task&);

// The rule of a kernel that a family never uses.
inline std::optional<Schedule> reject_task(const Task& /*task*/) { return {}; }

// Each rule is named after its kernel. With the defaults, only the baseline kernels run.
struct Tuning {
  // As GST_CL_SCHEDULE and gst-cl-check name the family.
  const char* name = "baseline";
  // The kernels' CPU macro: a work-group is one work-item, which uses unaligned SIMD vectors.
  bool uses_simd_work_items = false;
  // Whether the U and V planes share a launch. PoCL takes twice as long to compile such a kernel.
  bool merges_chroma_launches = true;
  // Whether 3D LUTs for 8-bit frames take four bytes an entry, so that they fit a GPU's cache.
  bool packs_cubes = false;
  // Enough work-groups to keep the device busy, for lists whose length only the device knows.
  int list_group_count = 1024;

  ScheduleRule area = reject_task;
  ScheduleRule area_unrolled = reject_task;
  ScheduleRule bilateral = reject_task;
  ScheduleRule bilateral_unrolled = reject_task;
  ScheduleRule bilateral3 = reject_task;
  ScheduleRule bilateral_block = reject_task;
  ScheduleRule blur = reject_task;
  ScheduleRule copy = reject_task;
  ScheduleRule correlate_dense = reject_task;
  ScheduleRule correlate_separable = reject_task;
  ScheduleRule correlate3 = reject_task;
  ScheduleRule correlate_block = reject_task;
  // The kernels of kernels/denoise, which need 8 lanes.
  ScheduleRule denoise = reject_task;
  ScheduleRule halve = reject_task;
  ScheduleRule lookup = reject_task;
  // The kernels of kernels/common/frames.clh.
  ScheduleRule per_pixel = reject_task;
  ScheduleRule pyrdown = reject_task;
  ScheduleRule pyrdown_twice = reject_task;
  ScheduleRule pyrup = reject_task;
  // `span` and `rows` give a work-group's largest tile.
  ScheduleRule scale = reject_task;
  ScheduleRule sift_decimate = reject_task;
  ScheduleRule sift_find = reject_task;
  // The kernels that give each keypoint to a work-group.
  ScheduleRule sift_keypoints = reject_task;
  ScheduleRule sift_list = reject_task;
  ScheduleRule sift_luma = reject_task;
  ScheduleRule sift_merge = reject_task;
  ScheduleRule sift_view = reject_task;
  ScheduleRule transpose = reject_task;
};

const Tuning& get_cpu_tuning();
const Tuning& get_nvidia_tuning();
const Tuning& get_intel_tuning();
const Tuning& get_amd_tuning();
const Tuning& get_mobile_tuning();

// Null if no table has this name.
const Tuning* find_tuning(std::string_view name);

}  // namespace gstcl
