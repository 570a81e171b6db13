// The tables for GPUs. NVIDIA's is measured on an H100 and an H200. The others derive from it, and
// are checked only against their offline compilers (scripts/check-spills).
#include <array>
#include <span>

#include "gst/cl/device/tuning.hpp"

namespace gstcl {
namespace {

using Choice = std::optional<Schedule>;

// Each work-item takes one vector of `rows` rows, and its neighbors take the adjacent vectors.
Choice make_blocks(int lanes, int rows, int group_y = 4) {
  return Schedule{lanes, lanes, rows, 32, group_y};
}

// For kernels/common/tile.clh.
Schedule make_tiles(int rows, int block_rows, int group_x = 16, int group_y = 8) {
  return {4, 4, rows, group_x, group_y, false, block_rows};
}

// Unaligned rows move by 32-bit words, which is slow unless neighboring work-items are close.
int get_unaligned_lanes(const Task& task) {
  return task.pixel_bytes == 4 && !task.has_aligned_rows ? 2 : task.get_vector_lanes(4);
}

Choice schedule_area(const Task& task) {
  const int lanes = task.pixel_bytes == 1 ? 8 : task.get_vector_lanes(4);
  return Schedule{lanes, lanes, 1, 128};
}

// Rows share the weights of their columns, but with many taps more work-items gain more.
Choice schedule_unrolled_area(const Task& task) {
  if (task.tap_count > 12) return {};
  // A group of one warp never waits at its barrier. Smaller pixels would make too many groups.
  if (task.pixel_bytes == 4 && task.channels == 4) {
    const int reduction = task.height / task.output_height;
    return Schedule{4, 4, reduction >= 3 ? 1 : 2, reduction >= 4 ? 64 : 32};
  }
  if (task.tap_count > 3 || task.pixel_bytes > 4) return schedule_area(task);
  return Schedule{4, 4, 4 / task.pixel_bytes, 128};
}

// A tap of one byte is cheap, so it needs a longer span between two steps of the ring.
Choice schedule_bilateral(const Task& task) {
  return task.channels == 1 && task.pixel_bytes == 1 ? Schedule{1, 15, 1, 4, 32}
                                                     : Schedule{1, 7, 1, 8, 16};
}

Choice schedule_bilateral3(const Task& task) {
  return make_blocks(task.pixel_bytes < 4 ? 4 : 2, 8, 2);
}

// More rows would exceed 32 KiB of local memory, and more block rows the registers or the
// instruction cache. The arrays start at radius 2.
Choice schedule_bilateral_block(const Task& task) {
  static const std::array kOneChannel{make_tiles(4, 4), make_tiles(4, 2), make_tiles(4, 2),
                                      make_tiles(4, 1), make_tiles(4, 1), make_tiles(4, 1)};
  static const std::array kTwoChannels{make_tiles(4, 2), make_tiles(3, 1), make_tiles(3, 1),
                                       make_tiles(2, 1), make_tiles(2, 1), make_tiles(2, 1)};
  static const std::array kFourChannels{make_tiles(2, 2), make_tiles(2, 1),
                                        make_tiles(1, 1, 16, 16), make_tiles(1, 1, 8, 32)};
  std::span<const Schedule> schedules = kFourChannels;
  if (task.channels < 4) schedules = task.channels == 1 ? kOneChannel : kTwoChannels;
  const size_t index = task.radius - 2;
  return index < schedules.size() ? schedules[index] : Choice();
}

Choice schedule_correlate(const Task& task) {
  return Schedule{4, 4, task.channels == 1 ? 8 : 4, 128, 1, false};
}

Choice schedule_correlate3(const Task& task) {
  // The partial vectors at the ends of rows would take as long as the rest of a small frame.
  const bool has_tail = task.pixel_bytes > 1 && task.width % 4 != 0;
  // A chroma plane has too few blocks of eight rows to keep the device busy.
  return make_blocks(has_tail ? 2 : task.get_vector_lanes(4), task.channels == 2 ? 4 : 8, 2);
}

Choice schedule_correlate_block(const Task& task) {
  // Three colors of more rows would exceed 32 KiB of local memory.
  const int rows = task.channels < 3 || task.radius <= 2 ? 4 : task.radius <= 5 ? 3 : 2;
  // More unrolled multiplications would exceed the instruction cache.
  return make_tiles(rows, task.tap_count * rows <= 400 ? rows : 2);
}

// Larger levels take longer than their launches, so computing two at once gains nothing.
Choice schedule_pyrdown_twice(const Task& task) {
  if (size_t{1} * task.pixel_bytes * task.width * task.height > 8 << 20) return {};
  const int lanes = task.get_vector_lanes(4);
  return Schedule{lanes, lanes, 2, 16, 16};
}

// A tile has at least four rows of each grid.
Choice schedule_scale(const Task& task) {
  return task.row_multiple == 2 ? Schedule{4, 128, 8, 16, 4} : Schedule{4, 128, 4, 32, 2};
}

// An Intel thread has 4 KiB of registers for at least 8 work-items, so at most 128 words for each,
// half of NVIDIA's limit. With NVIDIA's blocks, these kernels would spill.
namespace intel {

Choice schedule_bilateral(const Task& task) {
  return task.channels == 1 ? Schedule{1, 7, 1, 8, 16} : Schedule{1, 3, 1, 16, 8};
}

// With more channels, even its smallest block spills, so bilateral_block takes radius 1 too.
Choice schedule_bilateral3(const Task& task) {
  return task.channels == 1 ? make_blocks(4, 2) : Choice();
}

Choice schedule_bilateral_block(const Task& task) {
  if (task.channels == 1) return task.radius <= 4 ? make_tiles(4, 2) : Choice();
  if (task.channels == 2) return task.radius <= 3 ? make_tiles(3, 1) : Choice();
  return task.radius <= 2 ? make_tiles(2, 1) : Choice();
}

Choice schedule_correlate(const Task& task) {
  return task.channels < 3 ? gstcl::schedule_correlate(task) : Schedule{4, 4, 2, 128, 1, false};
}

Choice schedule_correlate3(const Task& task) {
  return make_blocks(task.channels < 3 ? gstcl::schedule_correlate3(task)->lanes : 2, 2);
}

Choice schedule_correlate_block(const Task& task) {
  if (task.radius > (task.channels == 1 ? 4 : 2)) return {};
  Choice schedule = gstcl::schedule_correlate_block(task);
  if (task.channels >= 3) schedule->block_rows = 1;
  return schedule;
}

// A lane holds two pixels of a row if they share their chroma.
Choice schedule_per_pixel(const Task& task) {
  if (task.channels == 1) return make_blocks(get_unaligned_lanes(task), 4);
  return make_blocks(2, task.row_multiple);
}

Choice schedule_pyrdown(const Task& task) { return make_blocks(task.channels == 1 ? 4 : 2, 1); }

}  // namespace intel

}  // namespace

const Tuning& get_nvidia_tuning() {
  static const Tuning table{
      .name = "gpu",
      .packs_cubes = true,
      .list_group_count = 4096,
      .area = schedule_area,
      .area_unrolled = schedule_unrolled_area,
      .bilateral = schedule_bilateral,
      .bilateral3 = schedule_bilateral3,
      .bilateral_block = schedule_bilateral_block,
      .copy = [](const Task& task) { return make_blocks(task.get_vector_lanes(16), 1); },
      .correlate_dense = schedule_correlate,
      .correlate_separable = schedule_correlate,
      .correlate3 = schedule_correlate3,
      .correlate_block = schedule_correlate_block,
      .denoise = [](const Task&) -> Choice { return Schedule{8, 8, 1, 16, 4}; },
      .halve = [](const Task& task) { return make_blocks(task.get_vector_lanes(8), 2); },
      .lookup =
          [](const Task& task) {
            return task.channels == 1 ? make_blocks(8, 4) : make_blocks(1, 8);
          },
      .per_pixel =
          [](const Task& task) {
            return make_blocks(get_unaligned_lanes(task), task.channels == 1 ? 4 : 2);
          },
      .pyrdown = [](const Task& task) { return make_blocks(get_unaligned_lanes(task), 4, 2); },
      .pyrdown_twice = schedule_pyrdown_twice,
      .pyrup = [](const Task& task) { return make_blocks(std::max(8 / task.pixel_bytes, 2), 2); },
      .scale = schedule_scale,
      .sift_decimate = [](const Task&) { return make_blocks(2, 1); },
      .sift_find = [](const Task&) { return make_blocks(1, 1); },
      .sift_keypoints = [](const Task&) -> Choice { return Schedule{.group_x = 8, .group_y = 8}; },
      .sift_list = [](const Task&) -> Choice { return Schedule{.group_x = 256}; },
      .sift_luma = [](const Task&) { return make_blocks(4, 2); },
      .sift_merge = [](const Task&) -> Choice { return Schedule{.group_x = 64}; },
      .sift_view = [](const Task&) { return make_blocks(1, 1); },
      .transpose = [](const Task&) -> Choice { return Schedule{1, 1, 4, 16, 8}; }};
  return table;
}

const Tuning& get_intel_tuning() {
  static const Tuning table = [] {
    Tuning tuning = get_nvidia_tuning();
    tuning.name = "intel";
    tuning.bilateral = intel::schedule_bilateral;
    tuning.bilateral3 = intel::schedule_bilateral3;
    tuning.bilateral_block = intel::schedule_bilateral_block;
    tuning.correlate_dense = intel::schedule_correlate;
    tuning.correlate_separable = intel::schedule_correlate;
    tuning.correlate3 = intel::schedule_correlate3;
    tuning.correlate_block = intel::schedule_correlate_block;
    tuning.per_pixel = intel::schedule_per_pixel;
    tuning.pyrdown = intel::schedule_pyrdown;
    tuning.pyrdown_twice = reject_task;
    return tuning;
  }();
  return table;
}

const Tuning& get_amd_tuning() {
  static const Tuning table = [] {
    Tuning tuning = get_nvidia_tuning();
    tuning.name = "amd";
    // At radius 7 its arrays end up in scratch memory. Radius 4 is the largest that is checked.
    tuning.correlate_block = [](const Task& task) {
      return task.radius <= 4 ? schedule_correlate_block(task) : Choice();
    };
    return tuning;
  }();
  return table;
}

// Mobile GPUs have few registers and no fast local memory, so they use small blocks in groups of 64
// work-items, and baseline kernels in place of those with large tiles.
const Tuning& get_mobile_tuning() {
  static const Tuning table{
      .name = "mobile",
      .packs_cubes = true,
      .list_group_count = 256,
      .copy = [](const Task& task) { return make_blocks(task.get_vector_lanes(16), 1, 2); },
      .correlate_separable = [](const Task&) -> Choice { return Schedule{4, 4, 2, 64, 1, false}; },
      .correlate3 = [](const Task&) { return make_blocks(2, 2, 2); },
      .halve = [](const Task& task) { return make_blocks(task.get_vector_lanes(4), 1, 2); },
      .lookup = [](const Task& task) { return make_blocks(task.channels == 1 ? 4 : 1, 2, 2); },
      .per_pixel = [](const Task&) { return make_blocks(2, 2, 2); },
      .pyrdown = [](const Task&) { return make_blocks(2, 1, 2); },
      .pyrup = [](const Task&) { return make_blocks(2, 1, 2); },
      .scale = schedule_scale,
      .sift_keypoints = get_nvidia_tuning().sift_keypoints,
      .sift_list = [](const Task&) -> Choice { return Schedule{.group_x = 64}; }};
  return table;
}

const Tuning* find_tuning(std::string_view name) {
  static const Tuning baseline;
  for (const Tuning* table : {&baseline, &get_cpu_tuning(), &get_nvidia_tuning(),
                              &get_intel_tuning(), &get_amd_tuning(), &get_mobile_tuning()}) {
    if (name == table->name) return table;
  }
  return nullptr;
}

}  // namespace gstcl
