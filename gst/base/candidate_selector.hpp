// Selects the candidate of one pass that runs, as its programs are built or fail.
#pragma once

#include "gst/base/pass_list.hpp"

namespace gstcl {

class CandidateSelector {
 public:
  struct Candidate {
    const Pass::Candidate* launches;
    // One for each launch.
    std::vector<ProgramRef> programs;
    bool is_rejected = false;
  };

  enum class Goal {
    // For a stream that is starting, and has to wait for the compiler anyway.
    kBest,
    // For a running stream: any tuned candidate that is ready, or else the most general one.
    kSoonest
  };

  // `pass` must outlive this.
  CandidateSelector(const Pass& pass, Runtime& runtime);

  // Starts to build what select() would wait for.
  void request_build(Goal goal, ProgramStore::Priority priority);
  // Waits for a candidate. Then builds in the background the best one, and the most general one,
  // which serves while other settings compile. Fails only if the baseline kernel does.
  Result<const Candidate*> select(Goal goal);
  // Whether select() would now return a better candidate. It is cheap enough for every frame.
  bool has_better_candidate();
  // Excludes the selected candidate, whose launch has failed. False if it was the last.
  bool reject_selected();

 private:
  Candidate* find_best();
  Candidate* find_most_general();
  Candidate* find_target(Goal goal);
  void request_build(const Candidate* candidate, ProgramStore::Priority priority);

  ProgramStore* store_;
  std::vector<Candidate> candidates_;
  Candidate* selected_ = nullptr;
};

}  // namespace gstcl
