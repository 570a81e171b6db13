// An element's work on a frame, as configure_passes() describes it. Nothing here touches a device.
#pragma once

#include <functional>

#include "gst/base/launch.hpp"

namespace gstcl {

// One step, with the candidates that can do it, best first. The first that builds, fits the device
// and launches is used. The last is a baseline kernel.
struct Pass {
  // The launches of one candidate. Most have one.
  using Candidate = std::vector<Launch>;

  // Adds `launch` and, if it is specialized, then its general form.
  Pass& add_candidate(const Launch& launch);
  // Adds the launch that `make_launch` makes of the schedule for `task`, if `rule` gives one. If
  // aligned rows would have another schedule, that follows, so that any frame size can use it.
  Pass& add_tuned(ScheduleRule rule, Task task,
                  const std::function<Launch(const Schedule&)>& make_launch);

  std::vector<Candidate> candidates;
  // Scratch memory that is set to zero before the launches.
  BufferId cleared_buffer;
  // Whether the pass runs only for the first frame, because its result depends on settings alone.
  bool runs_once = false;
};

struct PassList {
  struct Scratch {
    size_t size;
    // Completes "Memory for ..." in an error.
    const char* purpose;
  };
  struct Table {
    std::shared_ptr<const void> owner;
    std::span<const std::byte> bytes;
  };
  // Makes the pass for one plane of each frame.
  using PlanePassFactory = std::function<Pass(std::span<const Plane>)>;

  // Memory between two passes. It keeps its allocation when settings change.
  BufferId add_scratch(size_t size, const char* purpose);
  // A frame of the format of `model` in scratch memory: a new buffer, or the `reused` one.
  StreamFormat add_scratch_frame(const StreamFormat& model, int width, int height,
                                 std::optional<BufferId> reused = {});
  // Up to kMaxConstantsSize bytes, which can change with every setting. They are copied.
  BufferId add_constants(std::span<const std::byte> bytes);
  // Large data that never changes. It is uploaded once, by the thread that sets it if frames are
  // flowing. `owner` keeps `bytes` alive. Empty bytes give a null buffer.
  BufferId add_table(std::shared_ptr<const void> owner, std::span<const std::byte> bytes);

  // Adds a pass for each plane of `frames`. Where the device gains from it, U also stands for V.
  void add_plane_passes(const DeviceProfile& profile,
                        std::initializer_list<const StreamFormat*> frames,
                        const PlanePassFactory& make_pass);
  // The same for kernels whose only arguments are one plane of `input` and one of `output`.
  void add_simple_passes(const DeviceProfile& profile, ScheduleRule rule,
                         const ProgramSource& tuned, const ProgramSource& baseline,
                         const StreamFormat& input, const StreamFormat& output);

  // The least that `constant` memory can hold in OpenCL 1.2.
  static constexpr size_t kMaxConstantsSize = 64 << 10;

  std::vector<Pass> passes;
  std::vector<Scratch> scratch;
  std::vector<std::vector<std::byte>> constants;
  std::vector<Table> tables;
  // A field of the `stats` property, whose value the passes write to the first float of some
  // scratch.
  std::optional<std::pair<const char*, BufferId>> statistic;
};

}  // namespace gstcl
