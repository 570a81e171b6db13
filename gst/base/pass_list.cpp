#include "gst/base/pass_list.hpp"

#include <algorithm>

namespace gstcl {

Pass& Pass::add_candidate(const Launch& launch) {
  candidates.push_back({launch});
  if (launch.is_specialized()) candidates.push_back({launch.without_specializations()});
  return *this;
}

Pass& Pass::add_tuned(ScheduleRule rule, Task task,
                      const std::function<Launch(const Schedule&)>& make_launch) {
  const std::optional<Schedule> schedule = rule(task);
  if (!schedule) return *this;
  add_candidate(make_launch(*schedule));
  task.has_aligned_rows = true;
  task.width = GST_ROUND_UP_16(task.width);
  const std::optional<Schedule> general = rule(task);
  return general && general != schedule ? add_candidate(make_launch(*general)) : *this;
}

BufferId PassList::add_scratch(size_t size, const char* purpose) {
  scratch.push_back({size, purpose});
  return {BufferId::Kind::kScratch, scratch.size() - 1};
}

StreamFormat PassList::add_scratch_frame(const StreamFormat& model, int width, int height,
                                         std::optional<BufferId> reused) {
  GstVideoInfo info;
  gst_video_info_set_format(&info, model.info.finfo->format, width, height);
  Frame frame = make_default_frame(info);
  size_t size = 0;
  for (FramePlane& plane : get_planes(frame)) {
    // Aligned rows let a GPU move whole vectors.
    plane.layout.offset = static_cast<cl_long>(size);
    plane.layout.stride = GST_ROUND_UP_16(plane.layout.stride);
    size += static_cast<size_t>(plane.layout.stride) * plane.layout.height;
  }
  const BufferId buffer = reused ? *reused : add_scratch(0, "a frame between two passes");
  scratch[buffer.index].size = std::max(scratch[buffer.index].size, size);
  return {frame, buffer};
}

BufferId PassList::add_constants(std::span<const std::byte> bytes) {
  g_assert(bytes.size() <= kMaxConstantsSize);
  constants.emplace_back(bytes.begin(), bytes.end());
  return {BufferId::Kind::kConstants, constants.size() - 1};
}

BufferId PassList::add_table(std::shared_ptr<const void> owner, std::span<const std::byte> bytes) {
  if (bytes.empty()) return {};
  tables.push_back({std::move(owner), bytes});
  return {BufferId::Kind::kTable, tables.size() - 1};
}

void PassList::add_plane_passes(const DeviceProfile& profile,
                                std::initializer_list<const StreamFormat*> frames,
                                const PlanePassFactory& make_pass) {
  const bool uses_layers = profile.tuning.merges_chroma_launches &&
                           std::ranges::all_of(frames, &StreamFormat::has_chroma_layers);
  const size_t pass_count = uses_layers ? 2 : (*frames.begin())->planes.size();
  for (size_t i = 0; i < pass_count; ++i) {
    std::vector<Plane> planes;
    for (const StreamFormat* frame : frames) {
      Plane& plane = planes.emplace_back(frame->planes[i]);
      // Y gets one layer, so that it shares its program with U and V.
      if (uses_layers) plane.layer_count = static_cast<int>(i) + 1;
      if (plane.layer_count < 2) continue;
      const Plane& second = frame->planes[2];
      plane.row_alignment = std::min(plane.row_alignment, second.row_alignment);
      plane.layout.left = static_cast<int>(second.layout.offset - plane.layout.offset);
    }
    passes.push_back(make_pass(planes));
  }
}

void PassList::add_simple_passes(const DeviceProfile& profile, ScheduleRule rule,
                                 const ProgramSource& tuned, const ProgramSource& baseline,
                                 const StreamFormat& input, const StreamFormat& output) {
  add_plane_passes(profile, {&input, &output}, [&](std::span<const Plane> planes) {
    const auto add_planes = [&](Launch launch) {
      return launch.add_input(planes[0]).add_output(planes[1]);
    };
    return Pass()
        .add_tuned(rule, planes[0].get_task(),
                   [&](const Schedule& schedule) { return add_planes({profile, tuned, schedule}); })
        .add_candidate(add_planes(Launch::make_baseline(profile, baseline)));
  });
}

}  // namespace gstcl
