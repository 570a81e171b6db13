// dma-buf input, with memfds for buffers and tests/layer for a driver that imports them.
#include <gst/allocators/allocators.h>
#include <sys/mman.h>

#include "tests/check/check.hpp"
#include "tests/layer/layer.hpp"
#include "tests/reference/spatial.hpp"

namespace gstcl::test {
namespace {

constexpr const char* kDmaBuf = GST_CAPS_FEATURE_MEMORY_DMABUF;

// Each memory of the packed picture becomes a dma-buf.
Ref<GstBuffer> to_dmabuf(const Picture& picture, Packing packing = {}) {
  Ref buffer = to_buffer(picture, packing);
  const Ref allocator(gst_dmabuf_allocator_new());
  for (guint i = 0; i < gst_buffer_n_memory(buffer.get()); ++i) {
    GstMapInfo map;
    CHECK(gst_buffer_map_range(buffer.get(), i, 1, &map, GST_MAP_READ));
    const size_t size = map.size;
    const int fd = memfd_create("frame", MFD_CLOEXEC);
    CHECK_EQUAL(write(fd, map.data, size), size);
    gst_buffer_unmap(buffer.get(), &map);
    gst_buffer_replace_memory(buffer.get(), i,
                              gst_dmabuf_allocator_alloc(allocator.get(), fd, size));
  }
  return buffer;
}

std::string make_drm_caps(const char* drm_format) {
  return format_string(
      "video/x-raw(%s),format=DMA_DRM,drm-format=(string)%s,width=64,height=20,framerate=30/1",
      kDmaBuf, drm_format);
}

Layer& emulate_importer(DmaBufExtension extension) {
  Layer& layer = Layer::install();
  layer.device.dma_buf_extension = extension;
  return layer;
}

// Sends different pictures through a pool of two buffers, and returns the route that they took.
std::string check_pooled_frames(const char* feature, Packing packing) {
  Random random(1);
  Picture input(GST_VIDEO_FORMAT_NV12, {64, 20});
  ElementHarness harness("clpyrdown");
  harness.send_caps(input.caps(feature));
  const std::array pool{to_dmabuf(input, packing), to_dmabuf(input, packing)};
  for (size_t i = 0; i < 6; ++i) {
    const Ref<GstBuffer>& buffer = pool.at(i % 2);
    while (!gst_buffer_is_writable(buffer.get())) g_thread_yield();
    input = noise(input.format(), input.size(), random);
    write_into(buffer.get(), input);
    CHECK_EQUAL(harness.push(buffer), GST_FLOW_OK);
    CHECK_PICTURE(harness.pull_picture(), pyr_down(input));
  }
  return get_route(harness.element(), "input-route");
}

TEST(test_khronos_driver_imports_each_dmabuf_once) {
  const Layer& layer = emulate_importer(DmaBufExtension::kKhronos);
  CHECK_MENTIONS(check_pooled_frames(kDmaBuf, {.row_padding = 64, .offset = 32}), "dma-buf");
  CHECK_EQUAL(layer.import_count, 2);
  CHECK_MENTIONS(check_pooled_frames(nullptr, {.separate_planes = true}), "dma-buf");
  CHECK_EQUAL(layer.import_count, 2 + 4);
  CHECK_EQUAL(layer.acquire_count, 6 + 12);
  CHECK_EQUAL(layer.release_count, 6 + 12);
  CHECK_EQUAL(layer.references, 0);
}

TEST(test_arm_driver_imports_each_dmabuf_once) {
  const Layer& layer = emulate_importer(DmaBufExtension::kArm);
  CHECK_MENTIONS(check_pooled_frames(kDmaBuf, {}), "dma-buf");
  CHECK_EQUAL(layer.import_count, 2);
  CHECK_EQUAL(layer.acquire_count, 0);
}

TEST(test_failed_import_is_tried_once_and_then_copied) {
  Layer& layer = emulate_importer(DmaBufExtension::kKhronos);
  layer.device.rejects_buffer = [](cl_mem_flags flags, const void*) {
    return flags == (CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR);
  };
  const Environment host_memory("GST_CL_HOST_MEMORY", "copy");
  CHECK_MENTIONS(check_pooled_frames(kDmaBuf, {}), "host-copy");
  CHECK_EQUAL(layer.import_count, 2);
}

TEST(test_driver_without_import_maps_dmabufs) {
  CHECK_MENTIONS(check_pooled_frames(kDmaBuf, {}), "host-");
}

TEST(test_every_element_takes_linear_drm_caps) {
  Random random(2);
  const Picture input = scene(GST_VIDEO_FORMAT_RGBA, {64, 20}, random);
  for (const ElementTestCase& test_case : each_test_case()) {
    ElementHarness harness(test_case.description());
    const Ref offered(
        gst_caps_from_string(make_drm_caps("{AB24,NV12:0x0100000000000002}").c_str()));
    const Ref chosen(gst_pad_peer_query_caps(harness.harness()->srcpad, offered.get()));
    CHECK_MENTIONS(gst_structure_get_string(gst_caps_get_structure(chosen.get(), 0), "drm-format"),
                   "AB24");
    harness.send_caps(make_drm_caps("AB24"));
    CHECK_EQUAL(harness.push(to_dmabuf(input)), GST_FLOW_OK);
    CHECK_PICTURE(harness.pull_picture(), test_case.expected(input));
    CHECK(!gst_structure_has_field(gst_caps_get_structure(harness.output_caps().get(), 0),
                                   "drm-format"));
  }
}

TEST(test_tiled_modifier_fails_negotiation_with_the_reason) {
  ElementHarness harness("clscale");
  harness.send_caps(make_drm_caps("NV12:0x0100000000000002"));
  CHECK_EQUAL(harness.push(to_dmabuf(Picture(GST_VIDEO_FORMAT_NV12, {64, 20}))),
              GST_FLOW_NOT_NEGOTIATED);
  CHECK_MENTIONS(harness.message(GST_MESSAGE_WARNING),
                 "NV12:0x0100000000000002 is not supported, or not linear");
}

}  // namespace
}  // namespace gstcl::test
