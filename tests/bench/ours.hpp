// Runs a workload through the elements.
#pragma once

#include <gst/cl/gstcl.h>

#include "tests/bench/workload.hpp"

namespace gstcl::bench {

class CheckedRunner : public Runner {
 public:
  // Compares the last frame that was timed with the references.
  virtual std::optional<std::string> find_mismatch() = 0;
};

std::unique_ptr<CheckedRunner> make_ours(const Workload& workload, GstCLContext* context);

}  // namespace gstcl::bench
