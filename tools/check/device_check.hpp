// The tests and timings that gst-cl-check runs on one device.
#pragma once

#include "gst/support/opencl.hpp"

namespace gstcl::check {

struct Options {
  // Only the tests and timings whose names match this glob pattern run.
  std::string name_pattern;
  bool measures_speed;
  // A .cube file with a 3D LUT.
  std::string cube_path;
};

struct Totals {
  int pass_count = 0;
  int failure_count = 0;
};

// Prints a line for each result, and counts it in `totals`. `device_index` is the index of `device`
// in list_usable_devices().
void check_device(const cl::Device& device, size_t device_index, const Options& options,
                  Totals& totals);

}  // namespace gstcl::check
