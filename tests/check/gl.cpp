// Frames in GL memory, on each route that this machine's drivers have.
#include <gst/cl/gstcl.h>
#include <gst/gl/egl/gstglmemoryegl.h>
#include <gst/gl/gl.h>
#include <sys/resource.h>

#include <deque>
#include <filesystem>

#include "gst/cl/device/device_profile.hpp"
#include "gst/cl/interop/gl/textures.hpp"
#include "tests/check/check.hpp"
#include "tests/reference/color.hpp"
#include "tests/reference/spatial.hpp"
#include "tests/support/pipeline.hpp"
#include "tests/support/process.hpp"

namespace gstcl::test {
namespace {

const std::string kGl = "video/x-raw(memory:GLMemory)";
const std::string kChain =
    "clbilateral name=first ! cllut preset=sepia ! queue ! clpyrdown name=last";
const std::string kSink = "appsink sync=false max-buffers=4 name=";

// Generating and comparing frames is much slower in the unoptimized sanitizer build.
#ifdef __SANITIZE_ADDRESS__
constexpr int kLongStreamFrameCount = 12;
constexpr Size kLargeSize{319, 61};
#else
constexpr int kLongStreamFrameCount = 1000;
constexpr Size kLargeSize{1279, 721};
#endif

constexpr std::array kGlFormats{GST_VIDEO_FORMAT_GRAY8,    GST_VIDEO_FORMAT_RGBA,
                                GST_VIDEO_FORMAT_xBGR,     GST_VIDEO_FORMAT_NV12,
                                GST_VIDEO_FORMAT_I420,     GST_VIDEO_FORMAT_P010_10LE,
                                GST_VIDEO_FORMAT_GRAY16_LE};

// Runs `test` on the best available route, which CLFILTERS_TEST_ROUTE can assert, then on `copy`.
void run_on_each_route(const std::function<void(const std::string&)>& test) {
  std::string best;
  {
    const Pipeline probe("gltestsrc num-buffers=1 ! clpyrdown name=filter ! fakesink");
    CHECK(probe.run().empty());
    best = get_route(probe.element("filter"));
  }
  if (const char* required = g_getenv("CLFILTERS_TEST_ROUTE"))
    fail_unless_equals_string(best.c_str(), required);
  if (best != "copy") test(best);
  const Environment forced("GST_CL_GL_ROUTE", "copy");
  test("copy");
}

TEST(test_gl_chain_transfers_once_per_direction) {
  const Environment host_memory("GST_CL_HOST_MEMORY", "copy");
  run_on_each_route([](const std::string& route) {
    const Pipeline pipeline(
        "gltestsrc num-buffers=20 ! clbilateral name=first ! cllut name=middle preset=sepia ! "
        "video/x-raw(ANY),format=RGBA ! clpyrdown name=last ! " +
        kGl + " ! fakesink");
    CHECK(pipeline.run().empty());
    CHECK(get_route(pipeline.element("first")) == route);
    CHECK(get_route(pipeline.element("middle")) == "none");
    CHECK(get_route(pipeline.element("last")) == route);
    const int copies = route == "copy" ? 20 : 0;
    CHECK_EQUAL(pipeline.total("uploads"), copies);
    CHECK_EQUAL(pipeline.total("downloads"), copies);
    CHECK_EQUAL(pipeline.total("gl-copies"), 2 * copies);
  });
}

TEST(test_texture_from_another_pool_is_blitted_once) {
  run_on_each_route([](const std::string& route) {
    // With two branches, tee drops the offered pool.
    const Pipeline pipeline(
        "gltestsrc num-buffers=10 ! tee name=t ! clpyrdown ! fakesink async=false t. ! fakesink "
        "async=false");
    CHECK(pipeline.run().empty());
    CHECK_EQUAL(pipeline.total("gl-copies"), 10);
    if (route != "copy") CHECK_EQUAL(pipeline.total("uploads"), 0);
  });
}

void check_stream(GstVideoFormat format, Size size, int frames, const std::string& before) {
  // Under OpenGL ES, gldownload cannot read P010.
  const std::string download = format == GST_VIDEO_FORMAT_P010_10LE ? "cllut" : "gldownload";
  const Pipeline pipeline("appsrc name=source ! glupload ! " + before + " ! " + kChain + " ! " +
                          kGl + " ! tee name=after ! queue ! " + download + " ! video/x-raw ! " +
                          kSink +
                          "downloaded"
                          " after. ! queue ! cllut preset=invert ! " +
                          kSink + "inverted");
  pipeline.play();
  ElementHarness in_system_memory(kChain);
  ElementHarness inverter("cllut preset=invert");
  Random random(1);
  std::deque<Picture> expected;
  constexpr int kInFlight = 6;
  for (int i = 0; i < frames + kInFlight; ++i) {
    if (i < frames) {
      const Picture input = noise(format, size, random);
      pipeline.push("source", input);
      expected.push_back(in_system_memory.filter(input));
    }
    if (i < kInFlight) continue;
    CHECK_PICTURE(read_picture(pipeline.pull("downloaded")), unchanged(expected.front()));
    CHECK_PICTURE(read_picture(pipeline.pull("inverted")),
                  unchanged(inverter.filter(expected.front())));
    expected.pop_front();
  }
}

// glshader draws each frame into the pool that is offered; after a tee, textures come from another
// pool.
TEST(test_long_stream_matches_system_memory) {
  run_on_each_route([](const std::string&) {
    check_stream(GST_VIDEO_FORMAT_RGBA, {161, 97}, kLongStreamFrameCount, "glshader ! queue");
    check_stream(GST_VIDEO_FORMAT_RGBA, {161, 97}, kLongStreamFrameCount,
                 "glshader ! tee name=t ! queue ! fakesink async=false t. ! queue");
  });
}

TEST(test_large_frames_are_synchronized) {
  run_on_each_route([](const std::string&) {
    check_stream(GST_VIDEO_FORMAT_RGBA, kLargeSize, 20, "glshader ! queue");
  });
}

TEST(test_every_format_at_odd_sizes) {
  run_on_each_route([](const std::string&) {
    for (const GstVideoFormat format : kGlFormats) {
      // glupload 1.22 shifts the chroma of a 4:2:0 frame of odd height by a row.
      const int height = Picture(format, {1, 1}).is_yuv() ? 34 : 35;
      for (const Size size : {Size{641, height}, Size{2, 2}})
        check_stream(format, size, 8, "queue");
    }
  });
}

TEST(test_every_element_reads_and_writes_textures) {
  Random random(1);
  const Picture input = scene(GST_VIDEO_FORMAT_RGBA, {131, 35}, random);
  run_on_each_route([&](const std::string& /*route*/) {
    for (const ElementTestCase& test_case : each_test_case()) {
      const Pipeline pipeline(format_string(
          "appsrc name=source ! glupload ! %s ! %s ! gldownload ! video/x-raw ! %ssink",
          test_case.description().c_str(), kGl.c_str(), kSink.c_str()));
      pipeline.play();
      for (const ElementTestCase::Setting& setting : test_case.settings) {
        if (test_case.property)
          gst_util_set_object_arg(G_OBJECT(pipeline.element("subject")), test_case.property,
                                  setting.value);
        pipeline.push("source", input);
        CHECK_PICTURE(read_picture(pipeline.pull("sink")), setting.expected(input));
      }
    }
  });
}

TEST(test_clconvert_reads_and_writes_textures_of_different_formats) {
  run_on_each_route([](const std::string&) {
    Random random(3);
    const Picture input = noise(GST_VIDEO_FORMAT_NV12, {131, 46}, random);
    const Pipeline pipeline("appsrc name=source ! glupload ! clconvert ! " + kGl +
                            ",format=RGBA ! " + kSink + "sink");
    pipeline.play();
    pipeline.push("source", input);
    const Picture output = read_picture(pipeline.pull("sink"));
    CHECK_PICTURE(output, converted(input, output.info));
  });
}

TEST(test_gl_with_system_and_opencl_memory) {
  run_on_each_route([](const std::string&) {
    Random random(2);
    const std::string on_device = format_string("video/x-raw(%s)", kOnDevice);
    const std::string from_gl = kGl + " ! gldownload ! video/x-raw";
    for (const std::string& before :
         {std::string("identity"), "cllut ! " + on_device, std::string("glupload")}) {
      for (const std::string& after : {std::string("video/x-raw"), on_device, from_gl}) {
        const Pipeline pipeline(format_string("appsrc name=source ! %s ! clpyrdown ! %s ! %ssink",
                                              before.c_str(), after.c_str(), kSink.c_str()));
        pipeline.play();
        for (const Size size : {Size{67, 33}, Size{130, 71}}) {
          const Picture input = noise(GST_VIDEO_FORMAT_RGBA, size, random);
          pipeline.push("source", input);
          CHECK_PICTURE(read_picture(pipeline.pull("sink")), pyr_down(input));
        }
      }
    }
  });
}

TEST(test_passthrough_forwards_textures) {
  run_on_each_route([](const std::string&) {
    const Pipeline pipeline("gltestsrc num-buffers=5 ! cllut ! " + kGl + " ! fakesink");
    CHECK(pipeline.run().empty());
    CHECK_EQUAL(pipeline.total("gl-copies") + pipeline.total("uploads"), 0);
  });
}

TEST(test_application_gl_context_is_shared) {
  const Ref display(gst_gl_display_new());
  const Ref own(gst_gl_context_new(display.get()));
  CHECK(gst_gl_context_create(own.get(), nullptr, nullptr));
  const Ref display_context(gst_context_new(GST_GL_DISPLAY_CONTEXT_TYPE, TRUE));
  gst_context_set_gl_display(display_context.get(), display.get());
  const Ref application_context(gst_context_new("gst.gl.app_context", TRUE));
  gst_structure_set(gst_context_writable_structure(application_context.get()), "context",
                    GST_TYPE_GL_CONTEXT, own.get(), nullptr);
  const Pipeline pipeline("videotestsrc ! clpyrdown ! " + kGl + " ! " + kSink + "sink");
  gst_element_set_context(pipeline.get(), display_context.get());
  gst_element_set_context(pipeline.get(), application_context.get());
  pipeline.play();
  const Ref sample = pipeline.pull("sink");
  const auto* texture = reinterpret_cast<GstGLBaseMemory*>(
      gst_buffer_peek_memory(gst_sample_get_buffer(sample.get()), 0));
  CHECK(texture->context->display == display.get());
  CHECK(gst_gl_context_can_share(texture->context, own.get()));
}

TEST(test_application_opencl_context_is_kept) {
  const Ref context(gst_cl_context_new(nullptr, nullptr));
  const Ref gst_context(gst_context_new(GST_CL_CONTEXT_TYPE, TRUE));
  gst_context_set_cl_context(gst_context.get(), context.get());
  const Pipeline pipeline("gltestsrc ! clpyrdown ! " + kSink + "sink");
  gst_element_set_context(pipeline.get(), gst_context.get());
  pipeline.play();
  const Ref sample = pipeline.pull("sink");
  CHECK(gst_cl_memory_get_context(gst_buffer_peek_memory(gst_sample_get_buffer(sample.get()), 0)) ==
        context.get());
}

TEST(test_other_texture_targets_negotiate_only_through_glcolorconvert) {
  for (const char* target : {"external-oes", "rectangle"}) {
    const Ref caps(gst_caps_from_string(
        (kGl + ",format=RGBA,width=8,height=8,texture-target=" + target).c_str()));
    const ElementHarness direct("clpyrdown");
    CHECK(!gst_pad_peer_query_accept_caps(direct.harness()->srcpad, caps.get()));
    const ElementHarness with_converter("glcolorconvert ! clpyrdown");
    CHECK(gst_caps_can_intersect(
        Ref(gst_pad_peer_query_caps(with_converter.harness()->srcpad, nullptr)).get(), caps.get()));
  }
}

TEST(test_copy_fallback_without_vulkan_warns_once) {
  const Environment loader("VK_ICD_FILENAMES", "/nonexistent");
  const Environment debug("GST_DEBUG", "clgl:4");
  const Outcome outcome = run_command(
      "gst-launch-1.0 gltestsrc num-buffers=5 ! clbilateral ! clpyrdown ! " + kGl + " ! fakesink");
  CHECK(outcome.succeeded);
  CHECK(outcome.output.find("route is 'external-memory'") == std::string::npos);
  if (outcome.output.contains("route is 'gl-sharing'")) {
    return skip_test(SkipKind::kEnvironment, "gl-sharing is available, so nothing is copied");
  }
  CHECK_MENTIONS(outcome.output, "copied through host memory");
  CHECK(outcome.output.find("copied through") == outcome.output.rfind("copied through"));
}

TEST(test_without_gl_only_gl_caps_fail) {
  const Environment api("GST_GL_API", "none-such");
  CHECK(Pipeline("videotestsrc num-buffers=1 ! clpyrdown ! fakesink").run().empty());
  CHECK_MENTIONS(Pipeline("videotestsrc ! clpyrdown ! " + kGl + " ! fakesink").run(),
                 "OpenGL cannot be started");
}

TEST(test_unavailable_x_display_is_an_error) {
  const Environment window("GST_GL_WINDOW", "x11");
  const Environment display("DISPLAY", "");
  CHECK_MENTIONS(Pipeline("videotestsrc ! clpyrdown ! " + kGl + " ! fakesink").run(),
                 "the X display cannot be opened");
}

TEST(test_unknown_route_is_an_error) {
  const Environment forced("GST_CL_GL_ROUTE", "teleport");
  CHECK_MENTIONS(Pipeline("gltestsrc ! clpyrdown ! fakesink").run(),
                 "external-memory, gl-sharing or copy");
}

long count_descriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

TEST(test_cpu_write_downstream_does_not_replay_old_frames) {
  run_on_each_route([](const std::string&) {
    const Pipeline pipeline("appsrc name=source ! glupload ! clpyrdown name=filter ! " + kGl +
                            " ! appsink name=sink sync=false enable-last-sample=false");
    // Maps each output for writing, as textoverlay does after gldownload.
    const auto map_for_writing = [](GstPad*, GstPadProbeInfo* probe, gpointer) {
      GstMapInfo map;
      GstMemory* memory = gst_buffer_peek_memory(GST_PAD_PROBE_INFO_BUFFER(probe), 0);
      CHECK(gst_memory_map(memory, &map, GST_MAP_READWRITE));
      gst_memory_unmap(memory, &map);
      return GST_PAD_PROBE_OK;
    };
    gst_pad_add_probe(Ref(gst_element_get_static_pad(pipeline.element("filter"), "src")).get(),
                      GST_PAD_PROBE_TYPE_BUFFER, map_for_writing, nullptr, nullptr);
    pipeline.play();
    Random random(1);
    for (int i = 0; i < 12; ++i) {
      const Picture input = noise(GST_VIDEO_FORMAT_RGBA, {67, 33}, random);
      pipeline.push("source", input);
      CHECK_PICTURE(read_picture(pipeline.pull("sink")), pyr_down(input));
    }
  });
}

// As nvh264dec does, which needs the pixel buffer.
void write_pixel_buffer(GstMemory* memory, const Picture& picture) {
  CHECK(gst_is_gl_memory_pbo(memory));
  GstGLBuffer* pixel_buffer = reinterpret_cast<GstGLMemoryPBO*>(memory)->pbo;
  const GlContextRef gl = share(pixel_buffer->mem.context);
  std::vector<guint8> bytes(picture.info.size);
  gst_buffer_extract(to_buffer(picture).get(), 0, bytes.data(), bytes.size());
  in_gl(gl, [&] {
    GstMapInfo map;
    CHECK(gst_memory_map(GST_MEMORY_CAST(pixel_buffer), &map,
                         static_cast<GstMapFlags>(GST_MAP_WRITE | GST_MAP_GL)));
    gl->gl_vtable->BindBuffer(GL_ARRAY_BUFFER, pixel_buffer->id);
    void* data =
        gl->gl_vtable->MapBufferRange(GL_ARRAY_BUFFER, 0, std::ssize(bytes), GL_MAP_WRITE_BIT);
    std::ranges::copy(bytes, static_cast<guint8*>(data));
    gl->gl_vtable->UnmapBuffer(GL_ARRAY_BUFFER);
    gl->gl_vtable->BindBuffer(GL_ARRAY_BUFFER, 0);
    gst_memory_unmap(GST_MEMORY_CAST(pixel_buffer), &map);
  });
  GST_MINI_OBJECT_FLAG_SET(memory, GST_GL_BASE_MEMORY_TRANSFER_NEED_UPLOAD);
}

void write_host_memory(GstMemory* memory, const Picture& picture) {
  GstMapInfo map;
  CHECK(gst_memory_map(memory, &map, GST_MAP_WRITE));
  gst_buffer_extract(to_buffer(picture).get(), 0, map.data, map.size);
  gst_memory_unmap(memory, &map);
}

TEST(test_decoder_writes_to_the_offered_pool_are_filtered_and_counted) {
  static constexpr int kFrameCount = 5;
  static const Picture input = [] {
    Random random(1);
    return noise(GST_VIDEO_FORMAT_RGBA, {64, 32}, random);
  }();
  run_on_each_route([](const std::string& route) {
    for (const auto write : {write_pixel_buffer, write_host_memory}) {
      const Pipeline pipeline(
          format_string("gltestsrc name=source num-buffers=%d ! %s,width=64,height=32 ! clpyrdown "
                        "! video/x-raw ! %ssink",
                        kFrameCount, kGl.c_str(), kSink.c_str()));
      const auto overwrite_frame = [](GstPad*, GstPadProbeInfo* probe, gpointer function) {
        (*static_cast<decltype(&write)>(function))(
            gst_buffer_peek_memory(GST_PAD_PROBE_INFO_BUFFER(probe), 0), input);
        return GST_PAD_PROBE_OK;
      };
      auto function = write;
      gst_pad_add_probe(Ref(gst_element_get_static_pad(pipeline.element("source"), "src")).get(),
                        GST_PAD_PROBE_TYPE_BUFFER, overwrite_frame, &function, nullptr);
      pipeline.play();
      for (int i = 0; i < kFrameCount; ++i)
        CHECK_PICTURE(read_picture(pipeline.pull("sink")), pyr_down(input));
      if (route == "copy") continue;
      CHECK_EQUAL(pipeline.total("gl-copies"), write == write_pixel_buffer ? kFrameCount : 0);
      CHECK_EQUAL(pipeline.total("uploads"), write == write_host_memory ? kFrameCount : 0);
    }
  });
}

TEST(test_held_frames_do_not_exhaust_descriptors) {
  constexpr int kDescriptorLimit = 256;
  rlimit limit{};
  CHECK_EQUAL(getrlimit(RLIMIT_NOFILE, &limit), 0);
  limit.rlim_cur = kDescriptorLimit;
  CHECK_EQUAL(setrlimit(RLIMIT_NOFILE, &limit), 0);
  run_on_each_route([](const std::string& route) {
    const std::string description =
        "appsrc name=source ! glupload ! glshader ! clpyrdown ! " + kGl + " ! " + kSink + "sink";
    Random random(1);
    const auto filter_frame = [&](const Pipeline& pipeline) {
      const Picture input = noise(GST_VIDEO_FORMAT_RGBA, {67, 33}, random);
      pipeline.push("source", input);
      Ref sample = pipeline.pull("sink");
      CHECK_PICTURE(read_picture(sample), pyr_down(input));
      return sample;
    };
    const Pipeline pipeline(description);
    pipeline.play();
    std::vector held_samples{filter_frame(pipeline)};
    const long initial_descriptor_count = count_descriptors();
    while (held_samples.size() < kDescriptorLimit + 20)
      held_samples.push_back(filter_frame(pipeline));
    CHECK(count_descriptors() <= initial_descriptor_count + kDescriptorLimit / 2);
    CHECK(pipeline.total("gl-copies") >= kDescriptorLimit / 2);

    // The budget is for the whole process, so another pipeline copies its input and its output.
    const Pipeline second_pipeline(description);
    second_pipeline.play();
    filter_frame(second_pipeline);
    CHECK_EQUAL(second_pipeline.total("gl-copies"), 2);

    // Sharing resumes when the frames are released.
    held_samples.clear();
    for (int i = 0; i < 8; ++i) filter_frame(pipeline);
    const guint64 final_copy_count = pipeline.total("gl-copies");
    filter_frame(pipeline);
    CHECK_EQUAL(pipeline.total("gl-copies") - final_copy_count, route == "copy" ? 2 : 0);
  });
}

TEST(test_egl_image_textures_are_recognized) {
  gst_gl_memory_init_once();
  gst_gl_memory_egl_init_once();
  for (const auto& [allocator_name, expected] :
       {std::pair{GST_GL_MEMORY_EGL_ALLOCATOR_NAME, true}, {GST_GL_MEMORY_ALLOCATOR_NAME, false}}) {
    const Ref allocator(gst_allocator_find(allocator_name));
    GstMemory memory{.allocator = allocator.get()};
    CHECK_EQUAL(is_egl_image(&memory), expected);
  }
}

TEST(test_sharing_policy_follows_vendor_and_driver_version) {
  using enum GlSharingPolicy;
  for (const char* version : {"22.43.24595", "24.35.30872.22", "24.5", "", "unknown"})
    CHECK_EQUAL(get_gl_sharing_policy(0x8086, version), kDisabled);
  for (const char* version : {"24.39.31294", "25.05.32567"})
    CHECK_EQUAL(get_gl_sharing_policy(0x8086, version), kRequiresMesaFlush);
  CHECK_EQUAL(get_gl_sharing_policy(0x10de, "580.65.06"), kOptIn);
  CHECK_EQUAL(get_gl_sharing_policy(0x1002, "3635.0 (HSA1.1,LC)"), kRequiresExtension);
}

TEST(test_no_symbol_newer_than_opencl_1_2_is_linked) {
  for (const std::string& library :
       {std::string(g_getenv("CLFILTERS_LIBRARY")),
        std::string(gst_plugin_get_filename(
            Ref(gst_registry_find_plugin(gst_registry_get(), "clfilters")).get()))}) {
    const Outcome outcome = run_command("nm -D --undefined-only '" + library + "'");
    CHECK_MENTIONS(outcome.output, "@GLIBC_");
    CHECK_THAT(!g_regex_match_simple("@OPENCL_[2-9]", outcome.output.c_str(), {}, {}), library);
  }
}

TEST(test_restarts_leak_no_descriptors) {
  const auto count_descriptors_after = [](int start_count) {
    for (int i = 0; i < start_count; ++i) {
      CHECK(
          Pipeline("gltestsrc num-buffers=10 ! clpyrdown ! " + kGl + " ! fakesink").run().empty());
    }
    return count_descriptors();
  };
  const auto baseline_count = count_descriptors_after(2);
  CHECK(count_descriptors_after(4) <= baseline_count + 1);
}

}  // namespace
}  // namespace gstcl::test
