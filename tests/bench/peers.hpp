// Other implementations of the same jobs. Each is built only where its library is installed.
#pragma once

#include "tests/bench/workload.hpp"

namespace gstcl::bench {

Implementation make_opencv(const Workload& workload);
// Each exists only during its visit, since it holds many frames.
void visit_ffmpeg_peers(const Workload& workload,
                        const std::function<void(const Implementation&)>& visit);
Implementation make_videoconvert(const Workload& workload);
Implementation make_npp(const Workload& workload);

}  // namespace gstcl::bench
