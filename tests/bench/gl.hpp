// Times a chain from and to GL memory: its throughput, and its latency and CPU cost when live.
#pragma once

namespace gstcl::bench {

// False if the output is wrong.
bool run_gl();

}  // namespace gstcl::bench
