#include "tests/bench/workload.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>

#include "tests/reference/lens.hpp"
#include "tests/reference/light.hpp"
#include "tests/reference/resampling.hpp"
#include "tests/reference/spatial.hpp"
#include "tests/support/element_harness.hpp"
#include "tests/support/process.hpp"

namespace gstcl::bench {
namespace {

std::string describe_pyramid(const Step& step) {
  std::string description =
      format_string("clpyramid name=p mode=%d", step.operation == Operation::kLaplacian);
  for (int level = step.first_level(); level < step.amount; ++level) {
    description +=
        format_string(" p.src_%d ! video/x-raw(%s) ! fakesink async=false enable-last-sample=false",
                      level, test::kOnDevice);
  }
  return description + format_string(" p.src_%d ! capsfilter", step.amount);
}

}  // namespace

std::vector<int> gamma_table(int curves) {
  std::vector<int> levels;
  for (int i = 0; i < 256; ++i) {
    for (int c = 0; c < curves; ++c)
      levels.push_back(static_cast<int>(255 * std::pow(i / 255.0, 0.6 + 0.1 * c)));
  }
  return levels;
}

const std::string& cube_file(int size) {
  static const test::TemporaryDirectory directory;
  static std::map<int, std::string> files;
  std::string& path = files[size];
  if (path.empty())
    path = directory.write(format_string("%d.cube", size),
                           test::format_cube(test::teal_and_orange, size));
  return path;
}

GstVideoFormat Step::output_format(GstVideoFormat input) const {
  if (target_format != GST_VIDEO_FORMAT_UNKNOWN) return target_format;
  return operation == Operation::kConvert ? static_cast<GstVideoFormat>(amount) : input;
}

std::string Step::description(Size input) const {
  const Size size = output_size(input);
  const GstVideoFormat format = output_format(GST_VIDEO_FORMAT_UNKNOWN);
  const std::string format_filter =
      format == GST_VIDEO_FORMAT_UNKNOWN
          ? ""
          : format_string(" ! capsfilter caps=\"video/x-raw(ANY),format=%s\"",
                          gst_video_format_to_string(format));
  switch (operation) {
    case Operation::kBilateral:
      return format_string("clbilateral diameter=%d", amount);
    case Operation::kPyrDown:
      return "clpyrdown";
    case Operation::kResize:
      return format_string("clfedresize width=%d height=%d", size.width, size.height);
    case Operation::kTable:
      return "cllut table=\"" + test::format_array(gamma_table(amount)) + "\"";
    case Operation::kSepia:
      return "cllut preset=sepia";
    case Operation::kCube:
      return format_string("cllut location=\"%s\"", cube_file(amount).c_str()) + format_filter;
    case Operation::kConvert:
      return "clconvert" + format_filter;
    case Operation::kPyrUp:
      return "clpyrup";
    case Operation::kPyramid:
    case Operation::kLaplacian:
      return describe_pyramid(*this);
    case Operation::kGaussian:
      return format_string("clconvolve sigma=%.17g", sigma());
    case Operation::kKernel:
      return "clconvolve kernel=\"" + test::format_kernel(convolution().kernel) + "\"";
    case Operation::kSobel:
      return "clconvolve preset=sobel-x";
    case Operation::kSift:
      return format_string("clsift first-octave=%d", amount);
    case Operation::kFunction:
      return "clkernel source=\"float4 process_pixel(FRAME, int2 p) { return READ_PIXEL(p) * "
             "(float4)((float3)0.75f, 1); }\"";
    case Operation::kLens:
      return format_string("clkernel location=\"%s/lens.cl\" parameters=",
                           g_getenv("CLFILTERS_KERNELS") ?: KERNELS_DIRECTORY) +
             test::make_wide_angle_lens(input).format_parameters();
    case Operation::kScale:
    case Operation::kScaleThenConvert:
      return format_string("clscale width=%d height=%d", size.width, size.height) +
             (operation == Operation::kScale ? "" : " ! clconvert") + format_filter;
    case Operation::kToneMap:
      return "cltonemap" + format_filter;
    case Operation::kDenoise:
      return "cldenoise";
  }
  return {};
}

test::Convolution Step::convolution() const {
  if (operation == Operation::kGaussian) return {test::gaussian_kernel(sigma())};
  if (operation == Operation::kSobel) return {{{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}}, 0.25, 128};
  test::Random random(1);
  test::Kernel kernel(amount, std::vector<double>(amount));
  for (auto& row : kernel) {
    for (double& weight : row) weight = random.between(-1.0, 3.0) / (amount * amount);
  }
  return {kernel};
}

Size Step::output_size(Size input) const {
  for (int level = 0; is_pyramid() && level < amount; ++level) input = test::rounded_up_half(input);
  if (operation == Operation::kPyrUp) return {2 * input.width, 2 * input.height};
  if (operation == Operation::kPyrDown) return test::rounded_up_half(input);
  if (operation == Operation::kResize)
    return {input.width * amount / 100, input.height * amount / 100};
  if (operation == Operation::kScale || operation == Operation::kScaleThenConvert)
    return {GST_ROUND_UP_2(input.width * amount / 100),
            GST_ROUND_UP_2(input.height * amount / 100)};
  return input;
}

std::optional<Expected> Step::expected(const Picture& input, const GstVideoInfo& output) const {
  switch (operation) {
    case Operation::kBilateral:
      return test::bilateral(input, {amount});
    case Operation::kPyrDown:
      return test::pyr_down(input);
    case Operation::kResize:
      return test::fed_resize(input, output_size(input.size()));
    case Operation::kTable:
      return test::graded(input, test::table_transform(gamma_table(amount)));
    case Operation::kSepia:
      return test::graded(input, test::sepia);
    case Operation::kCube:
      return test::graded(input, output, test::sampled(test::teal_and_orange, amount));
    case Operation::kConvert:
      return test::converted(input, output);
    case Operation::kPyrUp:
      return test::pyr_up(input);
    case Operation::kPyramid:
      return test::unchanged(test::gaussian_level(input, amount));
    case Operation::kLaplacian:
      return test::laplacian_level(input, amount);
    case Operation::kGaussian:
    case Operation::kKernel:
    case Operation::kSobel:
      return test::convolved(input, convolution());
    case Operation::kSift:
      return test::unchanged(input);
    case Operation::kFunction:
      return test::graded(input, [](test::Rgba c) {
        return test::Rgba{0.75 * c[0], 0.75 * c[1], 0.75 * c[2], c[3]};
      });
    case Operation::kLens:
      if (input.is_yuv()) break;
      return test::correct_lens(input, test::make_wide_angle_lens(input.size()));
    case Operation::kScale:
      return test::resample(input, output);
    case Operation::kToneMap: {
      // Millions of random colors include the ill-conditioned ones that docs/elements.md describes.
      test::Expected expected = test::convert_light(input, output);
      expected.tolerance = 6;
      return expected;
    }
    case Operation::kScaleThenConvert:
    case Operation::kDenoise:
      break;
  }
  return {};
}

Size Workload::output_size() const {
  Size size = input.size();
  for (const Step& step : steps) size = step.output_size(size);
  return size;
}

size_t Workload::output_bytes() const {
  const auto bytes = [&](Size size) {
    GstVideoInfo info;
    gst_video_info_set_format(&info, steps.back().output_format(input.format()), size.width,
                              size.height);
    return info.size;
  };
  size_t total = bytes(output_size());
  for (Step step = steps[0]; step.is_pyramid() && --step.amount >= step.first_level();) {
    total += bytes(step.output_size(input.size()));
  }
  return total;
}

size_t Workload::frames() const {
  constexpr size_t kWorkingSetBytes = size_t{128} << 20;
  return std::min(std::max<size_t>(kWorkingSetBytes / std::max(input.info.size, output_bytes()), 4),
                  max_frame_count);
}

double measure(Runner& runner, size_t slots, double cutoff_us) {
  constexpr double kRoundMicroseconds = 20'000;
  size_t submitted = 0;
  const auto round = [&](size_t frames) {
    const auto start = std::chrono::steady_clock::now();
    for (size_t i = 0; i < frames; ++i) runner.submit(submitted++ % slots);
    runner.finish();
    const std::chrono::duration<double, std::micro> elapsed =
        std::chrono::steady_clock::now() - start;
    return elapsed.count() / static_cast<double>(frames);
  };
  round(1);
  submitted = 0;
  if (const double again = round(1); again > cutoff_us) return again;
  round(slots);
  const double estimate = round(3);
  const auto frames =
      static_cast<size_t>(std::max(kRoundMicroseconds / estimate, estimate < 10'000 ? 16.0 : 3.0));
  std::array<double, 5> rounds{};
  for (double& time : rounds) time = round(frames);
  std::ranges::sort(rounds);
  return rounds[rounds.size() / 2];
}

}  // namespace gstcl::bench
