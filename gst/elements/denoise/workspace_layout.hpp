// Places the images of kernels/denoise/workspace.h in scratch memory.
#pragma once

#include "gst/base/pass_list.hpp"
#include "kernels/denoise/workspace.h"

namespace gstcl {

struct WorkspaceLayout {
  // Adds the scratch memory for frames or fields like `input` to `list`.
  static Result<WorkspaceLayout> create(PassList& list, const StreamFormat& input);

  // One `image` in `work` of each plane, as a frame for PyramidBuilder.
  StreamFormat describe_frame(const StreamFormat& input, int level, Image Level::* image) const;

  // Without the settings.
  Workspace workspace{};
  int plane_count = 0;
  BufferId work;
  BufferId history;
  BufferId noise;
  BufferId histograms;
};

}  // namespace gstcl
