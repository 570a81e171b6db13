// Every kernel, in three schedules, under Oclgrind, which detects out-of-bounds accesses and data
// races.
#include <filesystem>
#include <set>

#include "tests/check/check.hpp"
#include "tests/layer/layer.hpp"
#include "tests/reference/color.hpp"
#include "tests/reference/denoising.hpp"
#include "tests/reference/resampling.hpp"
#include "tests/reference/spatial.hpp"
#include "tests/support/features.hpp"
#include "tests/support/process.hpp"

namespace gstcl::test {
namespace {

void run_test_cases(Random& random) {
  for (const ElementTestCase& test_case : each_test_case()) {
    if (g_str_equal(test_case.factory, "clsift") || g_str_equal(test_case.factory, "cldenoise"))
      continue;
    ElementHarness harness(test_case.description());
    for (const GstVideoFormat format : {GST_VIDEO_FORMAT_RGBA, GST_VIDEO_FORMAT_NV12}) {
      for (const ElementTestCase::Setting& setting : test_case.settings) {
        if (test_case.property) harness.set(test_case.property, setting.value, "subject");
        for (const Size size : {Size{1, 1}, {41, 9}}) {
          const Picture input = noise(format, size, random);
          CHECK_PICTURE(harness.filter(input), setting.expected(input));
        }
      }
    }
  }
}

void run_special_cases(Random& random) {
  const Picture input = noise(GST_VIDEO_FORMAT_RGBA, {37, 9}, random);
  const Kernel asymmetric{{0, 0.1, 0.2, 0, 0.1}, {0.1, 0, 0.1, 0.2, 0}, {0, 0, 0.1, 0, 0.1}};
  // Only the kernels that a stream starts with are sure to be built before its last frame.
  for (const int diameter : {3, 5, 11, 13}) {
    CHECK_PICTURE(ElementHarness(format_string("clbilateral diameter=%d", diameter)).filter(input),
                  bilateral(input, {diameter}));
  }
  // Black beside white reaches both ends of the table of weights.
  Picture contrast(GST_VIDEO_FORMAT_GRAY8, {21, 9});
  contrast.fill([&](int, int, int) { return random.between(0, 1) * 255; });
  for (const int diameter : {5, 17}) {
    CHECK_PICTURE(ElementHarness(format_string("clbilateral diameter=%d sigma-color=200", diameter))
                      .filter(contrast),
                  bilateral(contrast, {diameter, 200}));
  }
  CHECK_PICTURE(ElementHarness("clfedresize width=29 height=7").filter(input),
                area_mean(input, {29, 7}));
  CHECK_PICTURE(ElementHarness("clfedresize width=5 height=2").filter(input),
                area_mean(input, {5, 2}));
  CHECK_PICTURE(ElementHarness("clconvolve sigma=6").filter(input),
                convolved(input, {gaussian_kernel(6)}));
  ElementHarness convolver("clconvolve kernel=\"" + format_kernel(asymmetric) + "\"");
  for (const Picture& picture : {input, noise(GST_VIDEO_FORMAT_RGBA, {2, 9}, random)}) {
    CHECK_PICTURE(convolver.filter(picture), convolved(picture, {asymmetric}));
  }
  Kernel wide(3, std::vector(17, 0.02));
  wide[0][0] = 0;
  CHECK_PICTURE(ElementHarness("clconvolve kernel=\"" + format_kernel(wide) + "\"").filter(input),
                convolved(input, {wide}));
  CHECK_PICTURE(
      ElementHarness("clpyramid name=p p.src_1 ! fakesink async=false p.src_2 ! capsfilter")
          .filter(input),
      unchanged(gaussian_level(input, 2)));
  const Picture planar = noise(GST_VIDEO_FORMAT_I420, {41, 9}, random);
  CHECK_PICTURE(ElementHarness("clpyrup").filter(planar), pyr_up(planar));
  const Picture long_rows = noise(GST_VIDEO_FORMAT_RGBA, {1100, 1}, random);
  CHECK_PICTURE(ElementHarness("clfedresize width=2 height=1").filter(long_rows),
                area_mean(long_rows, {2, 1}));
  const TemporaryDirectory directory;
  CHECK_PICTURE(ElementHarness("cllut location=" +
                               directory.write("look.cube", format_cube(teal_and_orange, 5)))
                    .filter(input),
                graded(input, sampled(teal_and_orange, 5)));
  const Picture gray = noise(GST_VIDEO_FORMAT_GRAY8, {37, 9}, random);
  CHECK_PICTURE(ElementHarness("cllut preset=invert").filter(gray), graded(gray, invert));
  const auto table = make_random_table(1, random);
  CHECK_PICTURE(ElementHarness("cllut table=\"" + format_array(table) + "\"").filter(input),
                graded(input, table_transform(table)));
  const Picture yuv = noise(GST_VIDEO_FORMAT_NV12, {35, 17}, random);
  const Picture scaled = ElementHarness("clscale width=13 height=19").filter(yuv);
  CHECK_PICTURE(scaled, resample(yuv, scaled.info));
  CHECK_EQUAL(ElementHarness("clscale video-direction=ul-lr").filter(gray).components[0].at(8, 36),
              gray.components[0].at(36, 8));
  // The second frame has a history.
  ElementHarness denoiser("cldenoise sigma=20");
  CHECK_PICTURE(denoiser.filter(yuv), denoise_frame(yuv, 20));
  denoiser.filter(noise(yuv.format(), yuv.size(), random));
  ElementHarness sift("clsift max-features=2 view=keypoints");
  const Picture blobs = spots(GST_VIDEO_FORMAT_GRAY8, {45, 38}, random);
  CHECK(!find_features(sift, blobs).points.empty());
  g_object_set(sift.element(), "first-octave", -1, "view", 4, nullptr);
  find_features(sift, noise(GST_VIDEO_FORMAT_GRAY8, {9, 7}, random));
}

// Each .cl file belongs to one schedule, whose test fails if that kernel does not run.
std::string get_required_schedule(const std::string& kernel_name) {
  static const std::set<std::string> kGpuKernels{"bilateral3", "bilateral_block", "correlate_block",
                                                 "pyrdown_twice"};
  if (kernel_name.ends_with("_baseline")) return "baseline";
  return kGpuKernels.contains(kernel_name) ? "gpu" : "cpu";
}

void check_kernel_coverage(const char* schedule, const std::set<std::string>& launched_kernels) {
  std::string missing_kernels;
  for (const auto& file : std::filesystem::recursive_directory_iterator(
           format_string("%s/kernels", g_getenv("CLFILTERS_SOURCE")))) {
    const std::string name = file.path().stem();
    if (file.path().extension() == ".cl" && get_required_schedule(name) == schedule &&
        !launched_kernels.contains(name)) {
      missing_kernels += " " + name;
    }
  }
  CHECK_THAT(missing_kernels.empty(), "These kernels did not run:" + missing_kernels);
}

void simulate_schedule(const char* schedule) {
  constexpr const char* kDriver = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";
  if (!std::filesystem::exists(kDriver)) {
    return skip_test(SkipKind::kMissingDependency, "Oclgrind is not installed");
  }
  const TemporaryDirectory directory;
  const std::string log_path = directory.write("log", "");
  for (const auto& [name, value] :
       {std::pair{"OCL_ICD_VENDORS", kDriver},
        {"OCLGRIND_DATA_RACES", "1"},
        {"OCLGRIND_LOG", log_path.c_str()},
        // Its interpreter lacks the intrinsics that these keywords lead to.
        {"OCLGRIND_BUILD_OPTIONS", "-Drestrict= -Dnoinline=always_inline"},
        // Buffers then have their exact size.
        {"GST_CL_HOST_MEMORY", "copy"},
        {"GST_CL_DEVICE", "oclgrind"},
        {"GST_CL_SCHEDULE", schedule}}) {
    g_setenv(name, value, TRUE);
  }
  Layer& layer = Layer::install();
  layer.serializes_calls = true;
  Random random(1);
  {
    const Ref program_owner(gst_cl_context_new(nullptr, nullptr));
    run_test_cases(random);
    run_special_cases(random);
  }
  CHECK_NO_ERROR(run_command("head -40 " + log_path).output);
  check_kernel_coverage(schedule, layer.get_launched_kernels());
}

TEST(test_baseline_schedule_has_no_memory_errors) { simulate_schedule("baseline"); }

TEST(test_cpu_schedule_has_no_memory_errors) { simulate_schedule("cpu"); }

TEST(test_gpu_schedule_has_no_memory_errors) { simulate_schedule("gpu"); }

}  // namespace
}  // namespace gstcl::test
