#include <algorithm>

#include "tests/bench/npp_runner.hpp"
#include "tests/bench/peers.hpp"
#include "tests/reference/color.hpp"

namespace gstcl::bench {
namespace {

// The form of an NPP function for the plane's samples and channels.
#define FORM_OF(name, color)                                               \
  std::get<sizeof(Sample) - 1>(                                            \
      std::make_pair(gray_ ? name##_8u_C1R_Ctx : name##_8u_##color##R_Ctx, \
                     gray_ ? name##_16u_C1R_Ctx : name##_16u_##color##R_Ctx))

constexpr Npp32f kSepia[3][4]{{0.393, 0.769, 0.189}, {0.349, 0.686, 0.168}, {0.272, 0.534, 0.131}};

NppiSize to_npp(Size size) { return {size.width, size.height}; }

template <class Sample>
class Filter : public NppRunner {
 public:
  Filter(const Workload& workload, Channels plane)
      : step_(workload.steps[0]),
        gray_(plane.size() == 1),
        sigma_color_(25.0F * workload.input.max() / 255),
        from_size_(to_npp(plane[0].size)),
        to_size_(to_npp(step_.output_size(plane[0].size))),
        from_step_(GST_ROUND_UP_128(from_size_.width * plane.size() * sizeof(Sample))),
        to_step_(GST_ROUND_UP_128(to_size_.width * plane.size() * sizeof(Sample))) {
    const size_t row = from_step_ / sizeof(Sample);
    std::vector<Sample> pixels(row * from_size_.height);
    for (int y = 0; y < from_size_.height; ++y) {
      for (size_t c = 0; c < plane.size(); ++c) {
        for (int x = 0; x < from_size_.width; ++x)
          pixels[y * row + x * plane.size() + c] = plane[c].at(x, y);
      }
    }
    for (size_t i = 0; i < workload.frames(); ++i) {
      inputs_.push_back(upload(pixels));
      outputs_.push_back(allocate<Sample>(to_step_ / sizeof(Sample) * to_size_.height));
    }
    // Its cost is the same for one curve and for three.
    const std::vector levels = gamma_table(1);
    table_ = upload(std::vector<Npp8u>(levels.begin(), levels.end()));
    binomial_ = upload(std::vector<Npp32f>{0.0625, 0.25, 0.375, 0.25, 0.0625});
    if (step_.operation == Operation::kCube) upload_cube(step_.amount);
    if (step_.operation == Operation::kGaussian)
      weights_ = upload_floats({test::gaussian_weights(step_.sigma())});
    if (step_.operation == Operation::kKernel) weights_ = upload_floats(step_.convolution().kernel);
    for (int level = 1; step_.is_pyramid() && level < step_.amount; ++level)
      intermediates_.push_back(upload(pixels));
  }

 private:
  const Npp32f* upload_floats(const test::Kernel& rows) {
    std::vector<Npp32f> values;
    for (const auto& row : rows) values.append_range(row);
    return upload(values);
  }

  void upload_cube(int size) {
    for (int i = 0; i < size; ++i) level_values_.push_back(i * 255 / (size - 1));
    levels_.fill(level_values_.data());
    level_counts_.fill(size);
    std::vector<Npp32u> entries(static_cast<size_t>(size) * size * size);
    for (size_t i = 0; i < entries.size(); ++i) {
      const auto level = [&](size_t index) { return level_values_[index % size] / 255.0; };
      const auto color = test::teal_and_orange({level(i), level(i / size), level(i / size / size)});
      for (size_t c = 0; c < 3; ++c)
        entries[i] |= static_cast<Npp32u>(255 * std::clamp(color.at(c), 0.0, 1.0)) << 8 * c;
    }
    cube_ = upload(entries);
  }

  NppStatus run(size_t slot) override {
    const Sample* from = inputs_[slot];
    Sample* to = outputs_[slot];
    switch (step_.operation) {
      case Operation::kBilateral:
        return FORM_OF(nppiFilterBilateralGaussBorder, C3)(
            from, from_step_, from_size_, {}, to, to_step_, to_size_, step_.amount / 2, 1,
            sigma_color_ * sigma_color_, 3 * 3, NPP_BORDER_REPLICATE, stream_);
      case Operation::kPyrDown:
      case Operation::kPyramid:
        return descend(from, to);
      case Operation::kPyrUp:
        return FORM_OF(nppiFilterGaussPyramidLayerUpBorder, C3)(
            from, from_step_, from_size_, {}, to, to_step_, to_size_, 2, 5, binomial_,
            NPP_BORDER_MIRROR, stream_);
      case Operation::kResize:
      case Operation::kScale:
        return FORM_OF(nppiResize, C4)(
            from, from_step_, from_size_, {0, 0, from_size_.width, from_size_.height}, to, to_step_,
            to_size_, {0, 0, to_size_.width, to_size_.height},
            step_.operation == Operation::kScale ? NPPI_INTER_LANCZOS : NPPI_INTER_SUPER, stream_);
      case Operation::kTable:
      case Operation::kSepia:
      case Operation::kCube:
        return grade(from, to);
      default:
        return convolve(from, to);
    }
  }

  NppStatus descend(const Sample* from, Sample* to) const {
    NppiSize size = from_size_;
    NppStatus status = NPP_SUCCESS;
    for (size_t i = 0; i <= intermediates_.size() && status == NPP_SUCCESS; ++i) {
      const bool is_last = i == intermediates_.size();
      const NppiSize half{(size.width + 1) / 2, (size.height + 1) / 2};
      status = FORM_OF(nppiFilterGaussPyramidLayerDownBorder, C3)(
          i == 0 ? from : intermediates_[i - 1], from_step_, size, {},
          is_last ? to : intermediates_[i], is_last ? to_step_ : from_step_, half, 2, 5, binomial_,
          NPP_BORDER_MIRROR, stream_);
      size = half;
    }
    return status;
  }

  NppStatus convolve(const Sample* from, Sample* to) const {
    const auto call = [&](auto function, auto... more) {
      return function(from, from_step_, from_size_, {}, to, to_step_, to_size_, more...,
                      NPP_BORDER_REPLICATE, stream_);
    };
    const int side = step_.amount;
    if (step_.operation == Operation::kSobel) {
      if constexpr (sizeof(Sample) == 1) {
        return call(gray_ ? nppiFilterSobelVertBorder_8u_C1R_Ctx
                          : nppiFilterSobelVertBorder_8u_C4R_Ctx);
      }
      return NPP_NOT_SUPPORTED_MODE_ERROR;
    }
    if (step_.operation == Operation::kKernel) {
      return call(FORM_OF(nppiFilterBorder32f, C4), weights_, NppiSize{side, side},
                  NppiPoint{side / 2, side / 2});
    }
    // The fixed masks have a sigma of their own, which does not change their cost.
    if (side <= 5) {
      return call(FORM_OF(nppiFilterGaussBorder, C4),
                  side == 3 ? NPP_MASK_SIZE_3_X_3 : NPP_MASK_SIZE_5_X_5);
    }
    return call(FORM_OF(nppiFilterGaussAdvancedBorder, C4), side, weights_);
  }

  NppStatus grade(const Npp8u* from, Npp8u* to) {
    if (step_.operation == Operation::kCube) {
      return nppiLUT_Trilinear_8u_C4R_Ctx(from, from_step_, to, to_step_, to_size_, cube_,
                                          levels_.data(), level_counts_.data(), stream_);
    }
    // On gray, any color transform is a table.
    if (gray_) {
      return nppiLUTPalette_8u_C1R_Ctx(from, from_step_, to, to_step_, to_size_, table_, 8,
                                       stream_);
    }
    if (step_.operation == Operation::kSepia) {
      return nppiColorTwist32f_8u_C4R_Ctx(from, from_step_, to, to_step_, to_size_, kSepia,
                                          stream_);
    }
    std::array tables{table_, table_, table_, table_};
    return nppiLUTPalette_8u_C4R_Ctx(from, from_step_, to, to_step_, to_size_, tables.data(), 8,
                                     stream_);
  }

  NppStatus grade(const Npp16u* from, Npp16u* to) {
    if (step_.operation != Operation::kSepia) return NPP_NOT_SUPPORTED_MODE_ERROR;
    return (gray_ ? nppiColorTwist32f_16u_C1R_Ctx : nppiColorTwist32f_16u_AC4R_Ctx)(
        from, from_step_, to, to_step_, to_size_, kSepia, stream_);
  }

  const Step step_;
  const bool gray_;
  const Npp32f sigma_color_;
  const NppiSize from_size_;
  const NppiSize to_size_;
  const int from_step_;
  const int to_step_;
  std::vector<Sample*> inputs_;
  std::vector<Sample*> outputs_;
  const Npp8u* table_ = nullptr;
  const Npp32f* binomial_ = nullptr;
  const Npp32f* weights_ = nullptr;
  std::vector<Sample*> intermediates_;
  Npp32u* cube_ = nullptr;
  std::vector<Npp8u> level_values_;
  std::array<Npp8u*, 3> levels_{};
  std::array<int, 3> level_counts_{};
};

}  // namespace

Implementation make_npp(const Workload& workload) {
  const Picture& input = workload.input;
  const Operation operation = workload.steps[0].operation;
  const bool is_lut = operation == Operation::kTable || operation == Operation::kSepia ||
                      operation == Operation::kCube;
  using enum Operation;
  const bool is_supported =
      !std::ranges::contains(
          std::array{kLaplacian, kSift, kFunction, kLens, kScaleThenConvert, kToneMap, kDenoise},
          operation) &&
      (operation != kScale || workload.steps[0].target_format == GST_VIDEO_FORMAT_UNKNOWN);
  int devices = 0;
  if (!is_supported || (is_lut && input.is_yuv()) || !workload.on_gpu ||
      workload.memory != Memory::kDevice || workload.steps.size() > 1 ||
      cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
    return {};
  }
  if (operation == Operation::kConvert) return {"NPP", make_npp_conversion(workload)};
  const PeerLimitations limitations{
      .fourth_channel = operation == Operation::kBilateral || operation == Operation::kPyrDown ||
                        operation == Operation::kPyrUp || operation == Operation::kPyramid,
      .two_channels = true};
  return {
      "NPP", make_per_plane_runner(input, limitations, [&](Channels plane) {
        if (input.max() > 255)
          return NppRunner::keep_if_supported(std::make_unique<Filter<Npp16u>>(workload, plane));
        return NppRunner::keep_if_supported(std::make_unique<Filter<Npp8u>>(workload, plane));
      })};
}

}  // namespace gstcl::bench
