// What one device does for many pipelines, and how soon one starts.
#pragma once

namespace gstcl::bench {

void run_streams();
// Must be the first use of OpenCL in the process.
void run_start_up();

}  // namespace gstcl::bench
