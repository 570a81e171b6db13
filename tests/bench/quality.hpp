// Compares cldenoise with FFmpeg's denoisers on clips with added noise.
#pragma once

#include <string>
#include <vector>

namespace gstcl::bench {

// Prints a table. Returns false if there are no clips.
bool run_quality(const std::vector<std::string>& paths, bool includes_peers);

}  // namespace gstcl::bench
