// Frames at and above the size limits.
#include <gst/cl/gstcl.h>
#include <sys/mman.h>

#include <memory>
#include <span>

#include "tests/check/check.hpp"
#include "tests/support/process.hpp"

namespace gstcl::test {
namespace {

constexpr int kMaxDimension = 16384;

bool is_cpu_device() {
  const Ref context(gst_cl_context_new(nullptr, nullptr));
  cl_device_type type = 0;
  CHECK_EQUAL(clGetDeviceInfo(gst_cl_context_get_device(context.get()), CL_DEVICE_TYPE,
                              sizeof(type), &type, nullptr),
              CL_SUCCESS);
  return (type & CL_DEVICE_TYPE_CPU) != 0;
}

bool is_pocl() {
  const Ref context(gst_cl_context_new(nullptr, nullptr));
  cl_platform_id platform = nullptr;
  CHECK_EQUAL(clGetDeviceInfo(gst_cl_context_get_device(context.get()), CL_DEVICE_PLATFORM,
                              sizeof(cl_platform_id), static_cast<void*>(&platform), nullptr),
              CL_SUCCESS);
  std::array<char, 256> name{};
  CHECK_EQUAL(clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size(), name.data(), nullptr),
              CL_SUCCESS);
  return g_str_equal(name.data(), "Portable Computing Language");
}

TEST(test_oversized_frames_fail_within_resource_limits) {
  // 1 GiB for PoCL, and less than the frames for the process. GPU drivers reserve more at once.
  const Environment device_memory("POCL_MEMORY_LIMIT", "1");
  const bool is_capped = is_cpu_device();
  const auto launch = [&](const ElementTestCase& test_case, const char* caps) {
    const Outcome outcome = run_command(format_string(
        "prlimit --cpu=20 %s gst-launch-1.0 videotestsrc ! video/x-raw,%s ! %s ! fakesink",
        is_capped ? "--data=1500000000" : "", caps, test_case.factory));
    CHECK(!outcome.succeeded);
    return outcome.output;
  };
  for (const ElementTestCase& test_case : each_test_case()) {
    CHECK_MENTIONS(launch(test_case, "width=16385,height=16384"), "can't handle caps");
    if (is_capped && !g_str_equal(test_case.factory, "clpyrup")) {
      const std::string output = launch(test_case, "format=RGBA64_LE,width=16384,height=16384");
      // Other drivers report no limit below the frame size, and fail at the allocation.
      CHECK_MENTIONS(output, is_pocl() ? "is more than" : "ERROR");
    }
  }
  if (!is_capped) skip_test(SkipKind::kEnvironment, "only CPU devices run under the memory cap");
}

// Repeats `tile` over a frame whose rows are `stride` apart. Bytes between them take no memory.
Ref<GstBuffer> make_tiled_buffer(const Picture& tile, Size size, int stride) {
  const size_t bytes = size_t{1} * stride * size.height;
  auto* rows = static_cast<guint8*>(mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  madvise(rows, bytes, MADV_NOHUGEPAGE);
  const Ref pattern = to_buffer(tile);
  const size_t tile_stride = tile.info.stride[0];
  for (size_t y = 0; y < static_cast<size_t>(size.height); ++y) {
    for (int i = 0; i < size.width / tile.info.width; ++i) {
      gst_buffer_extract(pattern.get(), y % tile.info.height * tile_stride,
                         rows + y * stride + i * tile_stride, tile_stride);
    }
  }
  auto* mapping = new std::span(rows, bytes);
  Ref buffer(gst_buffer_new_wrapped_full({}, rows, bytes, 0, bytes, mapping, [](gpointer data) {
    const std::unique_ptr<std::span<guint8>> owned(static_cast<std::span<guint8>*>(data));
    munmap(owned->data(), owned->size());
  }));
  std::array<gsize, 4> offsets{};
  std::array<gint, 4> strides{stride};
  gst_buffer_add_video_meta_full(buffer.get(), {}, tile.format(), size.width, size.height, 1,
                                 offsets.data(), strides.data());
  return buffer;
}

// The last corner of a frame of many tiles must equal that of one tile.
void check_last_corner(const ElementTestCase& test_case, GstVideoFormat format, Size size,
                       int stride = 0) {
  Random random(1);
  const Picture tile = noise(format, {64, 64}, random);
  if (g_str_equal(test_case.factory, "clpyrup"))
    size = {std::min(size.width, kMaxDimension / 2), std::min(size.height, kMaxDimension / 2)};
  ElementHarness harness(test_case.description());
  harness.send_caps(format_string("video/x-raw,format=%s,width=%d,height=%d", tile.info.finfo->name,
                                  size.width, size.height));
  CHECK_EQUAL(harness.push(make_tiled_buffer(
                  tile, size, stride ? stride : size.width * tile.info.stride[0] / 64)),
              GST_FLOW_OK);
  const Ref output = harness.pull();
  GstVideoInfo info;
  gst_video_info_from_caps(&info, harness.output_caps().get());
  const Expected expected = test_case.expected(tile);
  const int corner_size = expected.size.width / 2;
  const Picture blank(expected.format, {corner_size, corner_size});
  const Ref corner = to_buffer(blank);
  const GstVideoMeta* meta = gst_buffer_get_video_meta(output.get());
  std::vector<guint8> row(blank.info.stride[0]);
  for (int y = 0; y < corner_size; ++y) {
    const size_t end = size_t{1} * meta->stride[0] * (info.height - corner_size + y) +
                       size_t{1} * info.width * info.finfo->pixel_stride[0];
    gst_buffer_extract(output.get(), end - row.size(), row.data(), row.size());
    gst_buffer_fill(corner.get(), y * row.size(), row.data(), row.size());
  }
  CHECK_PICTURE(
      from_buffer(corner.get(), Ref(gst_video_info_to_caps(&blank.info)).get()),
      {expected.format,
       {corner_size, corner_size},
       [&](int c, int x, int y) { return expected.sample(c, corner_size + x, corner_size + y); },
       expected.exact});
}

TEST(test_maximum_width_and_height) {
  for (const ElementTestCase& test_case : each_test_case()) {
    check_last_corner(test_case, GST_VIDEO_FORMAT_RGBA, {kMaxDimension, 64});
    check_last_corner(test_case, GST_VIDEO_FORMAT_RGBA, {64, kMaxDimension});
  }
}

TEST(test_row_offsets_above_2_gib) {
  for (const ElementTestCase& test_case : each_test_case())
    check_last_corner(test_case, GST_VIDEO_FORMAT_RGBA, {64, 4096}, 526'000);
}

TEST(test_maximum_frame_size) {
  if (!is_long_run()) return skip_test(SkipKind::kLongRun, "set CLFILTERS_TEST_LONG=1");
  for (const ElementTestCase& test_case : each_test_case()) {
    check_last_corner(test_case, GST_VIDEO_FORMAT_RGBA64_LE, {kMaxDimension, kMaxDimension});
  }
}

}  // namespace
}  // namespace gstcl::test
