// The table for CPU drivers, measured with PoCL on AVX2 and AVX-512.
#include "gst/cl/device/tuning.hpp"

namespace gstcl {
namespace {

using Choice = std::optional<Schedule>;

// Each work-item takes `rows` whole rows.
Choice make_bands(int lanes, int rows) { return Schedule{lanes, kMaxDimension, rows}; }

// The sums of kernels/common/sums.clh fill 32 bytes.
int get_sum_lanes(const Task& task) {
  return 32 / (task.pixel_bytes * (task.channels == 1 ? 2 : 1));
}

Choice schedule_reduction(const Task& task) { return make_bands(get_sum_lanes(task), 4); }

// Sixteen 16-bit samples fill a vector.
Choice schedule_words(const Task& task) { return make_bands(16 / task.channels, 32); }

Choice schedule_bilateral(const Task& /*task*/) { return Schedule{16, 192, 64}; }

Choice schedule_single_item(const Task& /*task*/) { return Schedule(); }

}  // namespace

const Tuning& get_cpu_tuning() {
  static const Tuning table{
      .name = "cpu",
      .uses_simd_work_items = true,
      .merges_chroma_launches = false,
      .list_group_count = 128,
      .area = schedule_words,
      .bilateral = schedule_bilateral,
      .bilateral_unrolled =
          [](const Task& task) { return task.radius <= 5 ? schedule_bilateral(task) : Choice(); },
      .blur = [](const Task& task) { return task.depth == 8 ? schedule_words(task) : Choice(); },
      .copy = [](const Task&) { return make_bands(16, 1); },
      // Rows whose length is a power of two would compete for the same cache sets.
      .correlate_dense = [](const Task&) -> Choice { return Schedule{16, 272, 8}; },
      .correlate_separable = [](const Task& task) -> Choice {
        return task.channels == 1 ? Schedule{16, 1024, 4} : Schedule{8, 512, 4};
      },
      .correlate3 = [](const Task& task) { return make_bands(task.channels == 1 ? 16 : 8, 4); },
      .denoise = [](const Task&) { return make_bands(8, 4); },
      .halve = schedule_reduction,
      .lookup = [](const Task& task) { return make_bands(task.channels == 1 ? 8 : 2, 32); },
      .per_pixel = [](const Task& task) { return make_bands(16, task.row_multiple); },
      .pyrdown = schedule_reduction,
      .pyrup = [](const Task& task) { return make_bands(get_sum_lanes(task), 2); },
      .scale = [](const Task&) -> Choice { return Schedule{8, 256, 16}; },
      .sift_decimate = [](const Task&) { return make_bands(8, 1); },
      .sift_find = [](const Task&) -> Choice { return Schedule{8, 2 * kMaxDimension, 1}; },
      .sift_keypoints = [](const Task&) -> Choice { return Schedule{.lanes = 8}; },
      .sift_list = schedule_single_item,
      .sift_luma = [](const Task&) { return make_bands(8, 2); },
      .sift_merge = schedule_single_item,
      .sift_view = [](const Task&) { return make_bands(1, 1); },
      .transpose = [](const Task&) -> Choice { return Schedule{1, 32, 64}; }};
  return table;
}

}  // namespace gstcl
