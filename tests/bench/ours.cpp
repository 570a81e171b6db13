#include "tests/bench/ours.hpp"

#include "tests/support/features.hpp"

namespace gstcl::bench {
namespace {

using test::ElementHarness;

// The references take minutes on a whole large frame.
int get_checked_row_step(const Step& step, Size size) {
  const bool has_window = step.operation == Operation::kBilateral ||
                          step.operation == Operation::kGaussian ||
                          step.operation == Operation::kKernel;
  return (has_window && step.amount > 9) || step.operation == Operation::kScale
             ? size.height / 2
             : size.height / 30 | 1;
}

std::string describe_chain(const Workload& workload) {
  std::string chain;
  Size size = workload.input.size();
  for (const Step& step : workload.steps) {
    chain += (chain.empty() ? "" : " ! ") + step.description(size);
    size = step.output_size(size);
  }
  return workload.memory == Memory::kDevice
             ? chain
             : chain + " ! queue max-size-buffers=4 max-size-bytes=0";
}

// From the same pool, if there is one.
Ref<GstBuffer> copy_buffer(GstBuffer* original) {
  if (!original->pool) return Ref(gst_buffer_copy_deep(original));
  GstBuffer* copy = nullptr;
  GstMapInfo map;
  g_assert_cmpint(gst_buffer_pool_acquire_buffer(original->pool, &copy, nullptr), ==, GST_FLOW_OK);
  g_assert_true(gst_buffer_map(original, &map, GST_MAP_READ));
  gst_buffer_fill(copy, 0, map.data, map.size);
  gst_buffer_unmap(original, &map);
  return Ref(copy);
}

class Ours : public CheckedRunner {
 public:
  Ours(const Workload& workload, GstCLContext* context)
      : workload_(workload),
        gst_context_(gst_cl_context_to_gst_context(context)),
        outputs_(workload.frames()),
        harness_(describe_chain(workload), gst_context_.get()) {
    const char* feature = workload.memory == Memory::kDevice ? test::kOnDevice : nullptr;
    harness_.accept(feature ? format_string("video/x-raw(%s)", feature) : "video/x-raw");
    harness_.send_caps(workload.input.caps(feature));
    inputs_.push_back(workload.memory == Memory::kForeign
                          ? test::to_buffer(workload.input)
                          : harness_.pooled(workload.input, feature));
    while (inputs_.size() < workload.frames()) inputs_.push_back(copy_buffer(inputs_[0].get()));
    gst_pad_set_chain_function_full(harness_.harness()->sinkpad, receive, this, nullptr);
  }

  void submit(size_t slot) override {
    // A source's writing makes the device's copy stale.
    if (workload_.memory == Memory::kSystem) touch(inputs_[slot].get(), GST_MAP_WRITE);
    if (harness_.push(inputs_[slot]) != GST_FLOW_OK) g_error("%s", harness_.message().c_str());
  }

  void finish() override {
    gst_pad_peer_query(harness_.harness()->srcpad, Ref(gst_query_new_drain()).get());
  }

  // Each step of a chain is held to its own accuracy, and the chain must equal the steps in turn.
  std::optional<std::string> find_mismatch() override {
    GstBuffer* last = outputs_[(received_ - 1) % outputs_.size()].get();
    const Picture timed = test::from_buffer(last, harness_.output_caps().get());
    if (workload_.steps[0].operation == Operation::kSift &&
        test::read_features(last).points.empty())
      return "no keypoints";
    Picture picture = workload_.input;
    for (const Step& step : workload_.steps) {
      const Picture next =
          workload_.steps.size() == 1
              ? timed
              : ElementHarness(step.description(picture.size()), gst_context_.get())
                    .filter(picture);
      const std::optional<Expected> expected = step.expected(picture, next.info);
      if (!expected) return {};
      if (auto mismatch =
              test::find_mismatch(next, *expected, get_checked_row_step(step, next.size())))
        return mismatch;
      picture = next;
    }
    if (picture == timed) return {};
    return "the chain differs from its steps";
  }

 private:
  static void touch(GstBuffer* buffer, GstMapFlags access) {
    GstMemory* memory = gst_buffer_peek_memory(buffer, 0);
    GstMapInfo map;
    g_assert_true(gst_memory_map(memory, &map, access));
    gst_memory_unmap(memory, &map);
  }

  static GstFlowReturn receive(GstPad* pad, GstObject* /*parent*/, GstBuffer* buffer) {
    auto& self = *static_cast<Ours*>(pad->chaindata);
    if (self.workload_.memory != Memory::kDevice) {
      touch(buffer, GST_MAP_READ);
      if (gst_buffer_get_cl_keypoint_meta(buffer)) test::read_features(buffer);
    }
    self.outputs_[self.received_++ % self.outputs_.size()] = Ref(buffer);
    return GST_FLOW_OK;
  }

  const Workload& workload_;
  const Ref<GstContext> gst_context_;
  std::vector<Ref<GstBuffer>> inputs_;
  std::vector<Ref<GstBuffer>> outputs_;
  size_t received_ = 0;
  ElementHarness harness_;
};

}  // namespace

std::unique_ptr<CheckedRunner> make_ours(const Workload& workload, GstCLContext* context) {
  return std::make_unique<Ours>(workload, context);
}

}  // namespace gstcl::bench
