// The lower bound on a workload's time: copying its bytes.
#pragma once

#include <gst/cl/gstcl.h>

#include "tests/bench/workload.hpp"

namespace gstcl::bench {

// Plain copy kernels, or pinned transfers for system memory on a GPU. The fastest is the floor.
std::vector<Implementation> make_floors(const Workload& workload, GstCLContext* context);

}  // namespace gstcl::bench
