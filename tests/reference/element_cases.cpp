#include "tests/reference/element_cases.hpp"

#include <algorithm>

#include "gst/support/result.hpp"
#include "tests/reference/color.hpp"
#include "tests/reference/resampling.hpp"
#include "tests/reference/spatial.hpp"

namespace gstcl::test {
namespace {

using In = const Picture&;

Expected halve_picture(In input) {
  return half_mean(input, {std::max(1, input.info.width / 2), std::max(1, input.info.height / 2)});
}

Expected convert_to_bgra(In input) {
  return converted(input, Picture(GST_VIDEO_FORMAT_BGRA, {1, 1}).info);
}

// The mirror image, with chroma back on its siting.
Expected flip_horizontally(In input) {
  return resample(input, input.info, "lanczos", std::identity(), true);
}

Expected approximate_input(In input) {
  return {input.format(), input.size(), unchanged(input).sample};
}

Expected add_offset(In input, double offset) {
  return graded(input, [=](Rgba color) {
    return Rgba{color[0] + offset, color[1] + offset, color[2] + offset, color[3]};
  });
}

}  // namespace

std::string ElementTestCase::description(const std::string& name) const {
  std::string all = format_string("%s name=%s", factory, name.c_str());
  if (g_str_equal(factory, "clkernel")) {
    all +=
        " source=\"float4 process_pixel(FRAME, int2 p) { return READ_PIXEL(p) + "
        "(float4)((float3)PARAMETER(offset), 0); }\"";
  }
  if (property) all += format_string(" %s=%s", property, settings[0].value);
  if (g_str_equal(factory, "clpyramid")) all += " " + name + ".src_1";
  const char* caps = g_str_equal(factory, "clconvert") ? "video/x-raw(ANY),format=BGRA" : "ANY";
  return all + format_string(" ! capsfilter name=after-%s caps=\"%s\"", name.c_str(), caps);
}

bool ElementTestCase::converts() const {
  return std::ranges::contains(list_template_formats(factory), GST_VIDEO_FORMAT_YUY2);
}

const std::vector<ElementTestCase>& get_test_cases() {
  static const std::vector<ElementTestCase> all{
      {"clbilateral",
       "sigma-color",
       {{"25", [](In in) { return bilateral(in); }},
        {"80", [](In in) { return bilateral(in, {.sigma_color = 80}); }},
        {"0", unchanged}}},
      {"clconvert", nullptr, {{nullptr, convert_to_bgra}}},
      {"clconvolve",
       "preset",
       {{"gaussian", [](In in) { return convolved(in, {gaussian_kernel(1)}); }},
        {"sharpen", [](In in) { return convolved(in, {{{0, -1, 0}, {-1, 5, -1}, {0, -1, 0}}}); }},
        {"gradient", sobel_magnitude}}},
      // It runs all its kernels, but finds nothing below this noise level.
      {"cldenoise", "sigma", {{"0.001", approximate_input}, {"0.002", approximate_input}}},
      {"clfedresize", nullptr, {{nullptr, halve_picture}}},
      {"clkernel",
       "parameters",
       {{"p,offset=0.2", [](In in) { return add_offset(in, 0.2); }},
        {"p,offset=-0.4", [](In in) { return add_offset(in, -0.4); }}}},
      {"cllut",
       "preset",
       {{"sepia", [](In in) { return graded(in, sepia); }},
        {"invert", [](In in) { return graded(in, invert); }},
        {"identity", unchanged}}},
      {"clpyramid",
       "mode",
       {{"gaussian", [](In in) { return pyr_down(in); }},
        {"laplacian", [](In in) { return laplacian_level(in, 1); }}}},
      {"clpyrdown",
       "levels",
       {{"1", [](In in) { return pyr_down(in); }},
        {"2", [](In in) { return unchanged(gaussian_level(in, 2)); }}}},
      {"clpyrup", "levels", {{"1", pyr_up}}},
      {"clscale", "video-direction", {{"horiz", flip_horizontally}, {"identity", unchanged}}},
      {"clsift", "max-features", {{"20", unchanged}, {"5", unchanged}}},
      {"cltonemap", "method", {{"bt2390", unchanged}, {"clip", unchanged}}}};
  return all;
}

}  // namespace gstcl::test
