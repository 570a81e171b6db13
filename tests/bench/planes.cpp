#include "tests/bench/planes.hpp"

namespace gstcl::bench {
namespace {

struct Sequence : Runner {
  void submit(size_t slot) override {
    for (const auto& runner : runners) runner->submit(slot);
  }
  // A peer has one queue.
  void finish() override { runners.back()->finish(); }

  std::vector<std::unique_ptr<Runner>> runners;
};

std::vector<Channels> split_planes(const Picture& input, PeerLimitations limitations) {
  const Channels all = input.components;
  if (!input.is_yuv()) return {limitations.fourth_channel && all.size() == 4 ? all.first(3) : all};
  if (input.info.finfo->n_planes == 2 && !limitations.two_channels)
    return {all.first(1), all.last(2)};
  return {all.first(1), all.subspan(1, 1), all.last(1)};
}

}  // namespace

std::unique_ptr<Runner> make_per_plane_runner(
    const Picture& input, PeerLimitations limitations,
    const std::function<std::unique_ptr<Runner>(Channels)>& make) {
  auto sequence = std::make_unique<Sequence>();
  for (const Channels plane : split_planes(input, limitations)) {
    if (!sequence->runners.emplace_back(make(plane))) return nullptr;
  }
  return sequence;
}

}  // namespace gstcl::bench
