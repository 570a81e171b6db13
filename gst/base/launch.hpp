// The description of one kernel launch: its program, arguments and grid.
#pragma once

#include <span>

#include "gst/base/stream_format.hpp"
#include "gst/cl/device/device_profile.hpp"
#include "gst/cl/program/program_store.hpp"
#include "kernels/common/frame_info.h"

namespace gstcl {

// Add the arguments in the order of the kernel's parameters.
class Launch {
 public:
  struct Argument {
    // The memory of `buffer`, its Layout, the bytes of `value`, or the frame's FrameInfo.
    enum class Kind { kMemory, kLayout, kValue, kFrameInfo };

    Kind kind = Kind::kMemory;
    BufferId buffer;
    // For BufferId::Kind::kFrame.
    guint plane_index = 0;
    bool has_second_layer = false;
    std::vector<std::byte> value;
  };

  // A tuned kernel.
  Launch(const DeviceProfile& profile, const ProgramSource& source, Schedule schedule);
  // A baseline kernel, which runs on every device. It has one work-item for each `lanes` pixels,
  // and takes any work-group size. With `has_single_item_groups`, that size is 1.
  static Launch make_baseline(const DeviceProfile& profile, const ProgramSource& source,
                              int lanes = 1, bool has_single_item_groups = false);

  // These become the planes src0, src1, ... and dst0, dst1, ... of kernels/common/plane.clh.
  Launch& add_input(const Plane& plane);
  Launch& add_output(const Plane& plane);
  Launch& add_buffer(BufferId buffer);
  template <class T>
  Launch& add_value(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    return add_bytes(std::as_bytes(std::span(&value, 1)));
  }
  Launch& add_bytes(std::span<const std::byte> bytes);
  Launch& add_frame_info();

  // `code` defines the functions that the kernel only declares.
  Launch& set_user_code(std::shared_ptr<const UserCode> code);

  // Only integers, so that neither a user's text nor the locale can reach the build options.
  Launch& define_macro(const std::string& name, int value);
  // A macro that only makes the kernel faster. See without_specializations().
  Launch& specialize(const std::string& name, int value);

  // The pixels to divide among the work-items. The default is those of the first output.
  Launch& set_grid(int width, int height);
  // Repeats the grid along the third dimension.
  Launch& set_layer_count(size_t count);
  // For a kernel that divides its work among any number of work-groups.
  Launch& set_group_count(size_t count);
  // For a kernel whose work-groups each cover `group_width` by `group_height` pixels of `plane`.
  Launch& set_grid_in_groups(const Plane& plane, int group_width, int group_height);

  bool is_specialized() const { return !specializations_.empty(); }
  // The same launch with a program that more settings share.
  Launch without_specializations() const;
  bool is_baseline() const { return is_baseline_; }
  bool fits_device(const DeviceProfile& profile) const;

  KernelVariant get_variant() const;
  const std::vector<Argument>& get_arguments() const { return arguments_; }
  // Not rounded up to whole work-groups. The third dimension counts layers.
  const std::array<size_t, 3>& get_work_item_counts() const { return work_item_counts_; }

 private:
  Launch(const DeviceProfile& profile, const ProgramSource& source, Schedule schedule,
         bool is_baseline);
  Launch& add_plane(const std::string& name, const Plane& plane);

  const ProgramSource* source_;
  std::shared_ptr<const UserCode> user_code_;
  Schedule schedule_;
  bool is_baseline_;
  std::string options_;
  std::string specializations_;
  std::vector<Argument> arguments_;
  std::array<size_t, 3> work_item_counts_{0, 0, 1};
  int input_count_ = 0;
  int output_count_ = 0;
};

}  // namespace gstcl
