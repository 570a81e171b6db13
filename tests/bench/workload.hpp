// What is timed, in terms that our elements and the peers can each carry out.
#pragma once

#include <cmath>
#include <memory>

#include "tests/reference/spatial.hpp"

namespace gstcl::bench {

using test::Expected;
using test::Picture;
using test::Size;

enum class Operation {
  kBilateral,
  kPyrDown,
  kResize,
  kTable,
  kSepia,
  kCube,
  kConvert,
  kPyrUp,
  kPyramid,
  kLaplacian,
  kGaussian,
  kKernel,
  kSobel,
  kSift,
  kFunction,
  kLens,
  kScale,
  kScaleThenConvert,
  kToneMap,
  kDenoise
};

struct Step {
  Operation operation;
  // The diameter, the curves, the output size in percent, the cube's size, the GstVideoFormat to
  // make, the last level, the side of the kernel, or the first octave.
  int amount = 0;
  // The format that the operation also converts to, if any.
  GstVideoFormat target_format = GST_VIDEO_FORMAT_UNKNOWN;

  std::string description(Size input) const;
  // For a pyramid, of its last level.
  Size output_size(Size input) const;
  bool is_pyramid() const {
    return operation == Operation::kPyramid || operation == Operation::kLaplacian;
  }
  int first_level() const { return operation == Operation::kPyramid ? 1 : 0; }
  double sigma() const { return (amount - 1) / 6.0; }
  // Of a convolution. That of Operation::kKernel is not separable.
  test::Convolution convolution() const;
  GstVideoFormat output_format(GstVideoFormat input) const;
  // Nothing if the references do not cover this step.
  std::optional<Expected> expected(const Picture& input, const GstVideoInfo& output) const;
};

// The table of Operation::kTable, with one curve or three.
std::vector<int> gamma_table(int curves);

// A file with the transform of Operation::kCube.
const std::string& cube_file(int size);

// Where frames start and end.
enum class Memory {
  kDevice,
  // System memory of the pool that the first element offers.
  kSystem,
  // System memory that the application allocated.
  kForeign,
};

struct Workload {
  std::vector<Step> steps;
  Memory memory;
  const Picture& input;
  bool on_gpu;
  size_t max_frame_count = 64;

  Size output_size() const;
  // Of all levels, for a pyramid.
  size_t output_bytes() const;
  // How many inputs and outputs to rotate through, so that caches do not hold them.
  size_t frames() const;
};

// One implementation, set up for one workload.
class Runner : Immovable {
 public:
  virtual ~Runner() = default;
  // `slot` is below Workload::frames().
  virtual void submit(size_t slot) = 0;
  // Returns when the device has finished all that was submitted.
  virtual void finish() = 0;
};

// The median of several rounds, in microseconds a frame. Stops early if a frame exceeds
// `cutoff_us`.
double measure(Runner& runner, size_t slots, double cutoff_us = INFINITY);

struct Implementation {
  std::string name;
  // Null if it cannot do the workload.
  std::unique_ptr<Runner> runner;
};

}  // namespace gstcl::bench
