#include "gst/base/candidate_selector.hpp"

#include <algorithm>

namespace gstcl {
namespace {

using Candidate = CandidateSelector::Candidate;
using enum ProgramStore::Priority;

bool is_ready(const Candidate& candidate) {
  return std::ranges::all_of(candidate.programs, &Program::is_ready);
}

bool is_viable(const Candidate& candidate) {
  return !candidate.is_rejected && std::ranges::none_of(candidate.programs, &Program::has_failed);
}

bool is_tuned(const Candidate& candidate) { return !candidate.launches->front().is_baseline(); }

}  // namespace

CandidateSelector::CandidateSelector(const Pass& pass, Runtime& runtime)
    : store_(&get_program_store(runtime)) {
  for (const Pass::Candidate& launches : pass.candidates) {
    const auto fits = [&](const Launch& launch) { return launch.fits_device(runtime.profile); };
    if (!std::ranges::all_of(launches, fits)) continue;
    Candidate& candidate = candidates_.emplace_back(&launches);
    for (const Launch& launch : launches) {
      candidate.programs.push_back(store_->find_program(launch.get_variant()));
    }
  }
}

Candidate* CandidateSelector::find_best() {
  const auto best = std::ranges::find_if(candidates_, is_viable);
  return best == candidates_.end() ? nullptr : &*best;
}

Candidate* CandidateSelector::find_most_general() {
  Candidate* general = find_best();
  for (Candidate& candidate : candidates_) {
    if (is_viable(candidate) && is_tuned(candidate)) general = &candidate;
  }
  return general;
}

// A baseline kernel that happens to be ready does not count: it can be too slow for a live stream.
Candidate* CandidateSelector::find_target(Goal goal) {
  if (goal == Goal::kBest) return find_best();
  for (Candidate& candidate : candidates_) {
    if (is_viable(candidate) && is_tuned(candidate) && is_ready(candidate)) return &candidate;
  }
  return find_most_general();
}

void CandidateSelector::request_build(const Candidate* candidate, ProgramStore::Priority priority) {
  if (!candidate) return;
  for (const ProgramRef& program : candidate->programs) store_->request_build(program, priority);
}

void CandidateSelector::request_build(Goal goal, ProgramStore::Priority priority) {
  request_build(find_target(goal), priority);
}

Result<const Candidate*> CandidateSelector::select(Goal goal) {
  while ((selected_ = find_target(goal)) && !is_ready(*selected_)) {
    request_build(selected_, kUrgent);
    for (const ProgramRef& program : selected_->programs) store_->wait_for_build(program);
  }
  if (!selected_) {
    return (*std::ranges::find_if(candidates_.back().programs, &Program::has_failed))
        ->get_result()
        .error();
  }
  request_build(find_best(), kBackground);
  request_build(find_most_general(), kBackground);
  return selected_;
}

bool CandidateSelector::has_better_candidate() {
  if (selected_ == candidates_.data()) return false;
  // The next candidate becomes the best when a background build fails.
  request_build(find_best(), kBackground);
  return find_target(Goal::kSoonest) != selected_;
}

bool CandidateSelector::reject_selected() {
  if (selected_ == &candidates_.back()) return false;
  selected_->is_rejected = true;
  return true;
}

}  // namespace gstcl
