// The peers filter one interleaved plane at a time, so a YUV frame takes them several calls.
#pragma once

#include <span>

#include "tests/bench/workload.hpp"

namespace gstcl::bench {

// The components of one plane.
using Channels = std::span<const test::Component>;

// Layouts that a peer does not support. Its input is then rearranged outside the timed section.
struct PeerLimitations {
  bool fourth_channel = false;
  bool two_channels = false;
};

// Null if `make` gives null for any plane.
std::unique_ptr<Runner> make_per_plane_runner(
    const Picture& input, PeerLimitations limitations,
    const std::function<std::unique_ptr<Runner>(Channels)>& make);

}  // namespace gstcl::bench
