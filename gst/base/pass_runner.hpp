// Runs one PassList: binds the planes of each frame to its kernels, and enqueues them.
#pragma once

#include "gst/base/candidate_selector.hpp"
#include "gst/base/pass_resources.hpp"

namespace gstcl {

class PassRunner : Immovable {
 public:
  using Goal = CandidateSelector::Goal;

  // The memory of one frame or field.
  struct Bindings {
    // The input, then the outputs.
    std::span<const Frame> frames;
    cl_mem meta = nullptr;
    FrameInfo info{};
  };

  PassRunner(PassList list, const ExecutionContext& execution, PassResources& resources);

  const PassList& get_list() const { return list_; }
  bool is_prepared() const { return is_prepared_; }

  // Starts the builds that prepare() would wait for.
  void request_builds(Goal goal, ProgramStore::Priority priority);
  // Does the slow work: waits for programs, allocates, and uploads.
  Status prepare(Goal goal);
  // If the driver refuses to launch a candidate, this stops and clears is_prepared(). Call
  // prepare() and then this again.
  Status enqueue(const Bindings& bindings);

 private:
  struct BoundLaunch {
    const Launch* launch;
    PassResources::Kernel* kernel;
    guint64 id;
    std::array<size_t, 3> global_size;
    std::array<size_t, 3> group_size;
  };
  struct Step {
    const Pass* pass;
    CandidateSelector selector;
    std::vector<BoundLaunch> launches;
    bool has_run = false;
  };

  Status select_candidate(Step& step, Goal goal);
  void attach_statistic(const char* name, BufferId scratch) const;
  Status enqueue_step(Step& step, const Bindings& bindings);
  Status set_arguments(const BoundLaunch& bound, const Bindings& bindings) const;
  cl_mem get_memory(const Launch::Argument& argument, const Bindings& bindings) const;

  const PassList list_;
  const ExecutionContext& execution_;
  PassResources& resources_;
  std::vector<Step> steps_;
  std::vector<cl::Buffer> tables_;
  bool is_prepared_ = false;
  bool has_attached_statistic_ = false;
};

// Fails if the device cannot allocate the memory of `list`.
Status check_allocations(const PassList& list, const DeviceProfile& profile);

}  // namespace gstcl
