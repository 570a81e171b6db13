// The weights of clscale, in the layout of kernels/scale/scale_parameters.h.
#pragma once

#include <vector>

#include "gst/base/stream_format.hpp"
#include "kernels/scale/scale_parameters.h"

namespace gstcl {

enum class ScaleMethod : int { kLanczos, kBicubic, kBilinear, kArea, kNearest };

// The samples of one plane or field along one axis, in coordinates where pixel i covers [i, i + 1].
struct SampleLine {
  // The center of the first sample, and the distance to the next.
  double origin;
  int step;
  int count;
  // The frame's length, and the part of it that is scaled from, or to.
  int pixel_count;
  PixelRange picture;
};

struct FilterBank {
  // These append the weights that resample `input` to `output`.
  ScaleAxis add_columns(ScaleMethod method, const SampleLine& input, const SampleLine& output,
                        bool is_flipped);
  ScaleAxis add_rows(ScaleMethod method, const SampleLine& input, const SampleLine& output,
                     bool is_flipped);

  // The most input columns that `count` output columns read, if those start at a multiple of
  // `count`.
  int get_max_span(const ScaleAxis& axis, int count) const;

  std::vector<int> firsts;
  std::vector<float> weights;
};

}  // namespace gstcl
