#include <opencv2/calib3d.hpp>
#include <opencv2/core/ocl.hpp>
#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>

#include "tests/bench/peers.hpp"
#include "tests/bench/planes.hpp"
#include "tests/reference/lens.hpp"

namespace gstcl::bench {
namespace {

// OpenCV's bilateral filter takes floats, but not 16 bits.
int get_depth(const Workload& workload) {
  if (workload.input.max() == 255) return CV_8U;
  return workload.steps[0].operation == Operation::kBilateral ? CV_32F : CV_16U;
}

cv::Mat to_mat(Channels plane, int depth) {
  std::vector<cv::Mat> channels;
  for (const test::Component& component : plane) {
    cv::Mat(component.samples)
        .reshape(1, component.size.height)
        .convertTo(channels.emplace_back(), depth);
  }
  cv::Mat merged;
  cv::merge(channels, merged);
  return merged;
}

template <class Matrix>
class OpenCv : public Runner {
 public:
  OpenCv(const Workload& workload, Channels plane)
      : workload_(workload),
        transfers_(workload.on_gpu && workload.memory != Memory::kDevice),
        inputs_(workload.frames()),
        outputs_(workload.frames()),
        intermediates_(workload.steps.size()) {
    const cv::Mat input = to_mat(plane, get_depth(workload));
    for (Matrix& slot : inputs_) {
      input.copyTo(slot);
      if (transfers_) host_inputs_.push_back(input.clone());
    }
    if (workload.steps[0].operation == Operation::kLens) {
      // These are the fixed-point maps that cameraundistort uses.
      const test::Lens lens = test::make_wide_angle_lens(plane[0].size);
      const auto [fx, fy, cx, cy] = lens.camera;
      const cv::Matx33d camera(fx, 0, cx, 0, fy, cy, 0, 0, 1);
      cv::initUndistortRectifyMap(camera, lens.coefficients, cv::noArray(), camera, input.size(),
                                  CV_16SC2, maps_[0], maps_[1]);
    }
    cv::Mat table;
    cv::Mat(gamma_table(1)).reshape(1, 1).convertTo(table, CV_8U);
    const bool has_curves =
        workload.steps[0].operation == Operation::kTable && workload.steps[0].amount > 1;
    cv::merge(std::vector(has_curves ? input.channels() : 1, table), table_);
    if (workload.steps[0].operation == Operation::kKernel) {
      for (const auto& row : workload.steps[0].convolution().kernel)
        kernel_.push_back(cv::Mat(cv::Mat_<float>(cv::Mat(row)).t()));
    }
  }

  void submit(size_t slot) override {
    if (transfers_) host_inputs_[slot].copyTo(inputs_[slot]);
    const Matrix* from = &inputs_[slot];
    for (size_t i = 0; i < intermediates_.size(); ++i) {
      Matrix& to = i + 1 == intermediates_.size() ? outputs_[slot] : intermediates_[i];
      run(workload_.steps[i], *from, to);
      from = &to;
    }
    if (transfers_) from->copyTo(host_output_);
  }

  void finish() override {
    if (workload_.on_gpu) cv::ocl::finish();
  }

 private:
  void run(const Step& step, const Matrix& from, Matrix& to) {
    const Size size = step.output_size({from.cols, from.rows});
    switch (step.operation) {
      case Operation::kBilateral:
        return cv::bilateralFilter(from, to, step.amount, 25.0 * workload_.input.max() / 255, 3);
      case Operation::kPyrDown:
        return cv::pyrDown(from, to);
      case Operation::kResize:
        return cv::resize(from, to, {size.width, size.height}, 0, 0, cv::INTER_AREA);
      case Operation::kTable:
        return cv::LUT(from, table_, to);
      case Operation::kSepia:
        // On gray, that is a table or a factor.
        if (from.type() == CV_8UC1) return cv::LUT(from, table_, to);
        if (from.channels() == 1) return from.convertTo(to, -1, 1.2);
        return cv::transform(from, to,
                             cv::Matx44f(0.393, 0.769, 0.189, 0, 0.349, 0.686, 0.168, 0,  //
                                         0.272, 0.534, 0.131, 0, 0, 0, 0, 1));
      case Operation::kPyrUp:
        return cv::pyrUp(from, to);
      case Operation::kPyramid:
      case Operation::kLaplacian:
        return build_pyramid(step, from);
      case Operation::kGaussian:
        return cv::GaussianBlur(from, to, {step.amount, step.amount}, step.sigma());
      case Operation::kKernel:
        return cv::filter2D(from, to, -1, kernel_);
      case Operation::kSobel:
        return cv::Sobel(from, to, -1, 1, 0, 3, 0.25, 128);
      case Operation::kSift:
        return sift_->detectAndCompute(from, cv::noArray(), keypoints_, to);
      case Operation::kLens:
        return cv::remap(from, to, maps_[0], maps_[1], cv::INTER_LINEAR);
      default:
        g_assert_not_reached();
    }
  }

  void build_pyramid(const Step& step, Matrix fine) {
    const bool is_laplacian = step.operation == Operation::kLaplacian;
    levels_.resize(step.amount + is_laplacian);
    for (auto& [coarse, enlarged, detail] : levels_) {
      cv::pyrDown(fine, coarse);
      if (is_laplacian) {
        cv::pyrUp(coarse, enlarged, fine.size());
        cv::addWeighted(fine, 1, enlarged, -1, 128, detail);
      }
      fine = coarse;
    }
  }

  const Workload& workload_;
  const bool transfers_;
  std::vector<Matrix> inputs_;
  std::vector<Matrix> outputs_;
  std::vector<Matrix> intermediates_;
  std::vector<cv::Mat> host_inputs_;
  cv::Mat host_output_;
  Matrix table_;
  std::array<Matrix, 2> maps_;
  cv::Mat kernel_;
  std::vector<std::array<Matrix, 3>> levels_;
  cv::Ptr<cv::SIFT> sift_ = cv::SIFT::create(8192);
  std::vector<cv::KeyPoint> keypoints_;
};

template <class Matrix>
std::unique_ptr<Runner> make_runner(const Workload& workload) {
  const bool is_bilateral = workload.steps[0].operation == Operation::kBilateral;
  return make_per_plane_runner(
      workload.input, {.fourth_channel = is_bilateral, .two_channels = is_bilateral},
      [&](Channels plane) { return std::make_unique<OpenCv<Matrix>>(workload, plane); });
}

}  // namespace

Implementation make_opencv(const Workload& workload) {
  const Picture& input = workload.input;
  const Step& step = workload.steps[0];
  // A color matrix and SIFT have no OpenCL form, and its SIFT always doubles the frame.
  using enum Operation;
  if (std::ranges::contains(
          std::array{kCube, kConvert, kFunction, kScale, kScaleThenConvert, kToneMap, kDenoise},
          step.operation) ||
      (step.operation == Operation::kSepia &&
       (input.is_yuv() || (workload.on_gpu && input.is_rgb()))) ||
      (step.operation == Operation::kSift && (workload.on_gpu || step.amount == 0))) {
    return {};
  }
  if (!workload.on_gpu) return {"OpenCV", make_runner<cv::Mat>(workload)};
  // Its OpenCL blur ends in CL_OUT_OF_RESOURCES with 193 taps on 360 rows.
  const bool faults = step.operation == Operation::kGaussian && 2 * step.amount > input.info.height;
  if (faults || !cv::ocl::useOpenCL()) return {};
  return {"UMat", make_runner<cv::UMat>(workload)};
}

}  // namespace gstcl::bench
