#include "gst/base/runner_cache.hpp"

#include <algorithm>
#include <ranges>

namespace gstcl {
namespace {

constexpr size_t kMaxEntryCount = 16;

MemoryLayout get_memory_layout(const Frame& frame) { return MemoryLayout(frame); }

}  // namespace

StreamFormat FrameSet::describe_input() const {
  StreamFormat input(frames[0], {BufferId::Kind::kFrame, 0});
  input.field_parity = field_parity;
  input.peak_luminance = peak_luminance;
  input.window = window;
  return input;
}

std::vector<StreamFormat> FrameSet::describe_outputs() const {
  std::vector<StreamFormat> outputs;
  for (size_t i = 0; i < pads.size(); ++i) {
    StreamFormat& output =
        outputs.emplace_back(frames[i + 1], BufferId{BufferId::Kind::kFrame, i + 1});
    output.field_parity = field_parity;
    output.pad_index = pads[i].index;
    output.is_size_requested = pads[i].is_size_requested;
  }
  return outputs;
}

void FrameSet::get_field(int parity, FrameSet& field) const {
  field = *this;
  field.field_parity = parity;
  for (Frame& frame : field.frames) frame = select_field(frame, parity);
  // An input plane of one row serves for both fields.
  for (guint i = 0; i < frames[0].n_planes; ++i) {
    if (field.frames[0].planes[i].layout.height == 0)
      field.frames[0].planes[i] = frames[0].planes[i];
  }
}

PassRunner* RunnerCache::find_runner(const FrameSet& frames) const {
  for (const Entry& entry : entries_) {
    if (entry.field_parity == frames.field_parity && entry.window == frames.window &&
        entry.pads == frames.pads &&
        std::ranges::equal(entry.layouts, frames.frames, {}, {}, get_memory_layout)) {
      return entry.runner.get();
    }
  }
  return nullptr;
}

Result<PassRunner*> RunnerCache::get_runner(const Operation& operation, const FrameSet& frames) {
  if (PassRunner* runner = find_runner(frames)) return runner;
  const DeviceProfile& profile = execution_.get_runtime().profile;
  PassList list =
      TRY(operation.configure_passes(frames.describe_input(), frames.describe_outputs(), profile));
  TRY(check_allocations(list, profile));
  if (entries_.size() == kMaxEntryCount) {
    invalid_entries_.push_back(std::move(entries_.front()));
    entries_.erase(entries_.begin());
  }
  entries_.push_back(
      {std::ranges::to<std::vector>(frames.frames | std::views::transform(get_memory_layout)),
       frames.pads, frames.field_parity, frames.window,
       std::make_shared<PassRunner>(std::move(list), execution_, resources_)});
  release_invalid_entries();
  return entries_.back().runner.get();
}

void RunnerCache::invalidate() {
  if (entries_.empty()) return;
  release_invalid_entries();
  invalid_entries_.swap(entries_);
}

void RunnerCache::release_invalid_entries() {
  const auto has_tables = [](const Entry& entry) {
    return !entry.runner->get_list().tables.empty();
  };
  if (std::ranges::any_of(invalid_entries_, has_tables)) {
    // Freeing a large table would delay the frame.
    execution_.releaser->post(
        [entries = std::move(invalid_entries_), tables = resources_.tables]() mutable {
          entries.clear();
          tables->remove_unused();
        });
  }
  invalid_entries_.clear();
}

}  // namespace gstcl
