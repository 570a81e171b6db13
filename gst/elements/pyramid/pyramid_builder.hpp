// Adds the passes that make one level of a pyramid from others.
#pragma once

#include "gst/base/pass_list.hpp"

namespace gstcl {

inline int get_reduced_dimension(int dimension, int level_count) {
  return ((dimension - 1) >> level_count) + 1;
}

class PyramidBuilder {
 public:
  PyramidBuilder(PassList& list, const DeviceProfile& profile) : list_(list), profile_(profile) {}

  void add_downsample(const StreamFormat& input, const StreamFormat& output);
  // `second` is the level after `first`. Only if can_downsample_twice().
  void add_downsample_twice(const StreamFormat& input, const StreamFormat& first,
                            const StreamFormat& second);
  bool can_downsample_twice(const StreamFormat& input) const;
  void add_upsample(const StreamFormat& input, const StreamFormat& output);
  // `fine` minus the upsampled `coarse`, about the middle code.
  void add_difference(const StreamFormat& fine, const StreamFormat& coarse,
                      const StreamFormat& output);

  // These write to scratch memory. The result is valid until the call after the next.
  StreamFormat downsample_to_scratch(const StreamFormat& input);
  StreamFormat upsample_to_scratch(const StreamFormat& input);

 private:
  StreamFormat make_scratch_frame(const StreamFormat& model, int width, int height);

  PassList& list_;
  const DeviceProfile& profile_;
  // The one that was written earlier, then the last one.
  std::array<std::optional<BufferId>, 2> scratch_;
};

void add_copy_passes(PassList& list, const DeviceProfile& profile, const StreamFormat& input,
                     const StreamFormat& output);

}  // namespace gstcl
