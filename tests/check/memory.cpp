// How frames move: pools, transfers, mapping and ordering.
#include <gst/cl/gstcl.h>

#include <algorithm>
#include <atomic>

#include "tests/check/check.hpp"
#include "tests/reference/color.hpp"
#include "tests/reference/spatial.hpp"
#include "tests/support/pipeline.hpp"

namespace gstcl::test {
namespace {

constexpr const char* kSource =
    "videotestsrc pattern=snow num-buffers=20 ! video/x-raw,width=161,height=97";

TEST(test_chain_uploads_and_downloads_once) {
  for (const char* mode : kHostMemoryModes) {
    const Environment host_memory("GST_CL_HOST_MEMORY", mode);
    const Pipeline pipeline(format_string(
        "%s ! clbilateral name=first ! queue ! cllut preset=sepia ! video/x-raw,format=RGBA ! "
        "clpyrdown ! cllut ! clfedresize name=last ! fakesink",
        kSource));
    CHECK(pipeline.run().empty());
    const guint64 copies = device_has_own_memory() ? 20 : 0;
    CHECK_EQUAL(pipeline.total("frames"), 5 * 20);
    CHECK_EQUAL(get_statistic(pipeline.element("first"), "uploads"), copies);
    CHECK_EQUAL(get_statistic(pipeline.element("last"), "downloads"), copies);
    CHECK_EQUAL(pipeline.total("uploads") + pipeline.total("downloads"), 2 * copies);
  }
}

TEST(test_tee_inside_chain_adds_no_transfer) {
  const Environment host_memory("GST_CL_HOST_MEMORY", "copy");
  const Pipeline pipeline(
      format_string("%s ! clbilateral name=first ! tee name=t ! queue ! clpyrdown ! fakesink "
                    "t. ! queue ! clfedresize ! fakesink",
                    kSource));
  CHECK(pipeline.run().empty());
  CHECK_EQUAL(pipeline.total("uploads"), 20);
  CHECK_EQUAL(get_statistic(pipeline.element("first"), "downloads"), 0);
  CHECK_EQUAL(pipeline.total("downloads"), 2 * 20);
}

// tee offers upstream no pool, so the branches share the upload of each buffer.
TEST(test_tee_into_three_scalers_uploads_once) {
  const Environment host_memory("GST_CL_HOST_MEMORY", "copy");
  for (const char* queue : {"", "queue !"}) {
    note_context(queue);
    std::string description = format_string("%s ! tee name=t", kSource);
    for (const char* name : {"input", "first", "second", "third"}) {
      description += format_string(" t. ! %s %s appsink name=%s sync=false async=false", queue,
                                   g_str_equal(name, "input") ? "" : "clpyrdown !", name);
    }
    const Pipeline pipeline(description);
    pipeline.play();
    for (int i = 0; i < 20; ++i) {
      const Picture input = read_picture(pipeline.pull("input"));
      for (const char* name : {"first", "second", "third"})
        CHECK_PICTURE(read_picture(pipeline.pull(name)), pyr_down(input));
    }
    CHECK_EQUAL(pipeline.total("uploads"), 20);
  }
}

// Replaces the pool in an answered allocation query with one of a fixed size, as V4L2 sources do.
GstPadProbeReturn install_fixed_pool(GstPad* /*pad*/, GstPadProbeInfo* probe,
                                     gpointer is_installed) {
  GstQuery* query = gst_pad_probe_info_get_query(probe);
  if (query->type != GST_QUERY_ALLOCATION) return GST_PAD_PROBE_OK;
  guint size = 0;
  guint min_count = 0;
  gst_query_parse_nth_allocation_pool(query, 0, nullptr, &size, &min_count, nullptr);
  const guint count = std::max(32U, min_count + 4);
  gst_query_set_nth_allocation_pool(query, 0, Ref(gst_video_buffer_pool_new()).get(), size, count,
                                    count);
  *static_cast<bool*>(is_installed) = true;
  return GST_PAD_PROBE_OK;
}

// x264enc holds more than 32 buffers, so the source blocks unless that count reaches it.
TEST(test_fixed_source_pool_does_not_deadlock) {
  for (const char* elements : {"clsift", "cllut", "clpyramid name=p p.src_0",
                               "cllut ! clpyramid name=p p.src_0 ! clbilateral sigma-color=0"}) {
    note_context(elements);
    bool is_installed = false;
    const Pipeline pipeline(format_string(
        "videotestsrc name=source num-buffers=100 ! video/x-raw,format=I420,width=64,height=48 ! "
        "%s ! x264enc threads=1 rc-lookahead=50 ! fakesink",
        elements));
    gst_pad_add_probe(
        Ref(gst_element_get_static_pad(pipeline.element("source"), "src")).get(),
        static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PULL),
        install_fixed_pool, &is_installed, nullptr);
    CHECK_NO_ERROR(pipeline.run());
    CHECK(is_installed);
  }
}

TEST(test_tee_branches_receive_unmodified_frames) {
  for (const char* mode : kHostMemoryModes) {
    const Environment host_memory("GST_CL_HOST_MEMORY", mode);
    const Pipeline pipeline(format_string(
        "%s ! tee name=a ! queue ! appsink name=input sync=false "
        "a. ! queue ! cllut preset=invert ! tee name=b ! queue ! appsink name=inverted sync=false "
        "b. ! queue ! clpyrdown ! appsink name=reduced sync=false",
        kSource));
    pipeline.play();
    for (int i = 0; i < 20; ++i) {
      const Picture inverted = graded(read_picture(pipeline.pull("input")), invert).render();
      CHECK_PICTURE(read_picture(pipeline.pull("inverted")), unchanged(inverted));
      CHECK_PICTURE(read_picture(pipeline.pull("reduced")), pyr_down(inverted));
    }
  }
}

TEST(test_buffer_reuse_does_not_corrupt_frames_in_flight) {
  for (const char* mode : kHostMemoryModes) {
    const Environment host_memory("GST_CL_HOST_MEMORY", mode);
    Random random(1);
    ElementHarness harness("clbilateral ! clpyrdown");
    std::vector<Picture> inputs;
    std::vector<Picture> outputs;
    for (int i = 0; i < 7; ++i) {
      inputs.push_back(noise(GST_VIDEO_FORMAT_RGBA, {320, 200}, random));
      outputs.push_back(harness.filter(inputs.back()));
    }
    for (const bool uses_offered_pool : {true, false}) {
      Ref reused = to_buffer(inputs[0]);
      for (size_t i = 0; i < 50; ++i) {
        if (!uses_offered_pool) {
          while (!gst_buffer_is_writable(reused.get())) g_thread_yield();
          write_into(reused.get(), inputs[i % 7]);
        }
        CHECK_EQUAL(harness.push(uses_offered_pool ? harness.pooled(inputs[i % 7]) : reused),
                    GST_FLOW_OK);
      }
      for (size_t i = 0; i < 50; ++i) CHECK(harness.pull_picture() == outputs[i % 7]);
    }
  }
}

// GStreamer counts only 255 maps of one memory, and a still source pushes the same one each time.
TEST(test_unreleased_input_count_is_bounded) {
  Random random(3);
  const Ref still = to_buffer(noise(GST_VIDEO_FORMAT_GRAY8, {16, 16}, random));
  std::atomic<int> unreleased_count = 0;
  ElementHarness harness("clpyrdown");
  harness.send_caps(Picture(GST_VIDEO_FORMAT_GRAY8, {16, 16}).caps());
  const auto free_slowly = [](gpointer count, GstMiniObject* /*buffer*/) {
    g_usleep(2000);
    --*static_cast<std::atomic<int>*>(count);
  };
  for (int i = 0; i < 100; ++i) {
    Ref frame(gst_buffer_copy(still.get()));
    gst_mini_object_weak_ref(GST_MINI_OBJECT(frame.get()), free_slowly, &unreleased_count);
    ++unreleased_count;
    CHECK_EQUAL(harness.push(std::move(frame)), GST_FLOW_OK);
    CHECK(unreleased_count <= 8);
  }
}

TEST(test_large_system_memory_frame_is_uploaded_once) {
  const Environment host_memory("GST_CL_HOST_MEMORY", "copy");
  Random random(2);
  const Picture input = noise(GST_VIDEO_FORMAT_RGBA, {1501, 1003}, random);
  ElementHarness harness("clpyrdown");
  CHECK_PICTURE(harness.filter(input, {.row_padding = 3}), pyr_down(input));
  CHECK_EQUAL(get_statistic(harness.element(), "uploads"), 1);
}

TEST(test_device_output_is_downloaded_only_when_mapped) {
  const Environment host_memory("GST_CL_HOST_MEMORY", "copy");
  Random random(3);
  const Picture input = noise(GST_VIDEO_FORMAT_GRAY8, {641, 9}, random);
  ElementHarness harness("clpyrdown");
  harness.accept(format_string("video/x-raw(%s)", kOnDevice));
  CHECK_EQUAL(harness.push(harness.pooled(input, kOnDevice)), GST_FLOW_OK);
  const Ref output = harness.pull();
  CHECK_EQUAL(get_statistic(harness.element(), "downloads"), 0);
  for (int i = 0; i < 2; ++i) {
    CHECK_PICTURE(from_buffer(output.get(), harness.output_caps().get()), pyr_down(input));
    CHECK_EQUAL(get_statistic(harness.element(), "downloads"), 1);
  }
}

TEST(test_output_has_default_layout_and_zero_padding) {
  for (const char* mode : kHostMemoryModes) {
    const Environment host_memory("GST_CL_HOST_MEMORY", mode);
    Random random(4);
    const Picture input = noise(GST_VIDEO_FORMAT_GRAY8, {641, 9}, random);
    // The second one is passthrough, which must still undo the input's stride.
    for (const char* element : {"cllut preset=grayscale", "cllut"}) {
      ElementHarness harness(element);
      harness.send_caps(input.caps());
      CHECK_EQUAL(harness.push(to_buffer(input, {.row_padding = 124, .offset = 5})), GST_FLOW_OK);
      std::vector<guint8> expected(input.info.size);
      for (int i = 0; i < 641 * 9; ++i)
        expected[i / 641 * 644 + i % 641] = input.components[0].samples[i];
      const Ref output = harness.pull();
      CHECK_EQUAL(gst_buffer_get_size(output.get()), expected.size());
      CHECK_EQUAL(gst_buffer_memcmp(output.get(), 0, expected.data(), expected.size()), 0);
    }
  }
}

TEST(test_identity_settings_forward_input_buffer) {
  const Picture input(GST_VIDEO_FORMAT_RGBA, {32, 16});
  for (const char* element :
       {"cllut", "cllut preset=sepia strength=0", "clbilateral sigma-color=0",
        "clfedresize width=32 height=16", "clconvolve sigma=0",
        "clconvolve kernel=\"<<0,2,0>>\" scale=0.5", "clpyramid name=p p.src_0 ! identity"}) {
    ElementHarness harness(element);
    harness.send_caps(input.caps());
    const Ref buffer = to_buffer(input);
    CHECK_EQUAL(harness.push(buffer), GST_FLOW_OK);
    CHECK(gst_buffer_peek_memory(harness.pull().get(), 0) ==
          gst_buffer_peek_memory(buffer.get(), 0));
  }
}

TEST(test_host_and_device_memory_are_coherent) {
  for (const char* mode : kHostMemoryModes) {
    const Environment host_memory("GST_CL_HOST_MEMORY", mode);
    const Ref context(gst_cl_context_new(nullptr, nullptr));
    const Ref allocator(gst_cl_allocator_new(context.get()));
    const Ref buffer(gst_buffer_new_allocate(allocator.get(), 8, nullptr));
    GstMemory* memory = gst_buffer_peek_memory(buffer.get(), 0);
    gst_buffer_fill(buffer.get(), 0, "abc", 3);
    cl_mem handle = gst_cl_memory_acquire(memory, GST_MAP_READWRITE, nullptr);
    CHECK_EQUAL(clEnqueueCopyBuffer(gst_cl_context_get_queue(context.get()), handle, handle, 0, 4,
                                    3, 0, nullptr, nullptr),
                CL_SUCCESS);
    gst_cl_memory_release(memory, GST_MAP_READWRITE);
    gst_buffer_fill(buffer.get(), 7, "z", 1);
    CHECK_EQUAL(gst_buffer_memcmp(buffer.get(), 0, "abc\0abcz", 8), 0);
    const Ref part(gst_buffer_copy_region(buffer.get(), GST_BUFFER_COPY_MEMORY, 5, 3));
    CHECK_EQUAL(gst_buffer_memcmp(part.get(), 0, "bcz", 3), 0);
    CHECK_EQUAL(gst_buffer_memcmp(Ref(gst_buffer_copy_deep(part.get())).get(), 0, "bcz", 3), 0);
  }
}

TEST(test_output_has_the_size_and_alignment_that_downstream_asks_for) {
  constexpr guint kSize = 20'000;
  const auto answer_query = [](GstPad*, GstPadProbeInfo* probe, gpointer) {
    GstQuery* query = gst_pad_probe_info_get_query(probe);
    if (query->type != GST_QUERY_ALLOCATION) return GST_PAD_PROBE_OK;
    const GstAllocationParams params{.align = 255};
    g_autoptr(GstStructure) alignment = gst_structure_from_string(
        "video-meta,padding-bottom=(uint)6,stride-align0=(uint)127,stride-align1=(uint)127",
        nullptr);
    gst_query_add_allocation_param(query, nullptr, &params);
    gst_query_add_allocation_pool(query, nullptr, kSize, 0, 0);
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, alignment);
    return GST_PAD_PROBE_HANDLED;
  };
  Random random(1);
  const Picture input = noise(GST_VIDEO_FORMAT_NV12, {140, 20}, random);
  ElementHarness harness("clpyrdown");
  gst_pad_add_probe(harness.harness()->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, answer_query,
                    nullptr, nullptr);
  const Ref output = harness.filter_buffer(input);
  const GstVideoMeta& meta = *gst_buffer_get_video_meta(output.get());
  CHECK(meta.stride[0] % 128 == 0 && meta.stride[1] % 128 == 0);
  CHECK_EQUAL(meta.offset[1], meta.stride[0] * (10 + 6));
  CHECK_PICTURE(from_buffer(output.get(), harness.output_caps().get()), pyr_down(input));
  GstMapInfo map;
  CHECK(gst_buffer_map(output.get(), &map, GST_MAP_READ));
  CHECK(map.size >= kSize && reinterpret_cast<uintptr_t>(map.data) % 256 == 0);
  gst_buffer_unmap(output.get(), &map);
}

}  // namespace
}  // namespace gstcl::test
