// Keeps the PassRunners of the current settings and caps. Frames can differ in their memory layout,
// in being interlaced and in the outputs that they need, and each combination has its own passes.
#pragma once

#include "gst/base/operation.hpp"
#include "gst/base/pass_runner.hpp"

namespace gstcl {

// The frames that one run of the passes reads and writes.
struct FrameSet {
  struct OutputPad {
    guint index;
    bool is_size_requested;
    bool operator==(const OutputPad&) const = default;
  };

  // The input, then one for each of `pads`.
  std::vector<Frame> frames;
  std::vector<OutputPad> pads;
  // As in StreamFormat.
  std::optional<int> field_parity;
  std::optional<double> peak_luminance;
  std::optional<Rectangle> window;

  StreamFormat describe_input() const;
  std::vector<StreamFormat> describe_outputs() const;
  // Assigns to `field`, whose storage is reused.
  void get_field(int parity, FrameSet& field) const;
};

class RunnerCache {
 public:
  explicit RunnerCache(const ExecutionContext& execution)
      : execution_(execution), resources_(execution) {}

  const std::shared_ptr<TableCache>& get_tables() const { return resources_.tables; }

  // Null if there is none for such frames.
  PassRunner* find_runner(const FrameSet& frames) const;
  // Calls configure_passes() if there is none. The result may need prepare().
  Result<PassRunner*> get_runner(const Operation& operation, const FrameSet& frames);
  // Call when settings or caps change.
  void invalidate();

 private:
  struct Entry {
    std::vector<MemoryLayout> layouts;
    std::vector<FrameSet::OutputPad> pads;
    std::optional<int> field_parity;
    std::optional<Rectangle> window;
    std::shared_ptr<PassRunner> runner;
  };

  void release_invalid_entries();

  const ExecutionContext& execution_;
  PassResources resources_;
  std::vector<Entry> entries_;
  // They stay until they have a successor, so that the builds which both need stay requested.
  std::vector<Entry> invalid_entries_;
};

}  // namespace gstcl
