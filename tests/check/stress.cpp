// Random chains under random events. CLFILTERS_TEST_SEED sets the random seed.
#include <gst/cl/gstcl.h>

#include "tests/check/check.hpp"

namespace gstcl::test {
namespace {

class Chain {
 public:
  explicit Chain(Random& random)
      : random_(random), links_(choose_links(random)), harness_(describe_chain()) {
    for (size_t i = 0; i < links_.size(); ++i) {
      const Ref pad(
          gst_element_get_static_pad(harness_.element(("after-" + get_name(i)).c_str()), "src"));
      gst_pad_add_probe(pad.get(), GST_PAD_PROBE_TYPE_BUFFER, record_output, &links_[i], nullptr);
    }
    change_input();
  }

  void apply_random_event() {
    switch (random_.between(0, 9)) {
      case 0:
        return change_input();
      case 1:
        return harness_.flush();
      case 2:
        return harness_.accept(random_.between(0, 1) ? "video/x-raw"
                                                     : format_string("video/x-raw(%s)", kOnDevice));
      case 3:
        gst_harness_push_event(harness_.harness(), gst_event_new_gap(time_, 1));
        return;
      case 4:
        gst_harness_push_event(harness_.harness(), gst_event_new_eos());
        return harness_.flush();
      case 5:
        gst_element_set_state(harness_.element(), GST_STATE_PAUSED);
        gst_element_set_state(harness_.element(), GST_STATE_PLAYING);
        return;
      case 6:
        return harness_.restart();
      default:
        return change_setting();
    }
  }

  // Frames are checked only when all have arrived, so that they overlap on the device.
  void check_stream() {
    std::vector<Picture> inputs;
    for (int i = random_.between(1, 4); i > 0; --i) {
      const Picture& input = inputs.emplace_back(noise(format_, size_, random_));
      harness_.send_caps(input.caps());
      Ref buffer = random_.between(0, 1) ? harness_.pooled(input)
                                         : to_buffer(input, make_random_packing(random_));
      buffer->pts = time_ + inputs.size();
      CHECK_EQUAL(harness_.push(std::move(buffer)), GST_FLOW_OK);
    }
    for (size_t i = 0; i < inputs.size(); ++i) CHECK_EQUAL(harness_.pull()->pts, ++time_);
    CHECK_EQUAL(gst_harness_buffers_in_queue(harness_.harness()), 0);
    for (Link& link : links_) {
      CHECK_EQUAL(link.outputs.size(), inputs.size());
      for (size_t i = 0; i < inputs.size(); ++i) {
        const Picture output =
            from_buffer(link.outputs[i].first.get(), link.outputs[i].second.get());
        CHECK_PICTURE(output, link.test_case->settings[link.setting].expected(inputs[i]));
        inputs[i] = output;
      }
      link.outputs.clear();
    }
    CHECK_NO_ERROR(harness_.message());
  }

 private:
  struct Link {
    const ElementTestCase* test_case;
    bool has_queue;
    size_t setting = 0;
    std::vector<std::pair<Ref<GstBuffer>, Ref<GstCaps>>> outputs;
  };

  static std::vector<Link> choose_links(Random& random) {
    std::vector<Link> links;
    for (int i = random.between(1, 4); i > 0; --i) {
      const ElementTestCase& test_case =
          get_test_cases()[random.between(0, static_cast<int>(get_test_cases().size()) - 1)];
      // Each additional format costs a build of every kernel after it.
      if (g_str_equal(test_case.factory, "clconvert") && i > 1 && !is_long_run()) continue;
      links.push_back({&test_case, random.between(0, 2) == 0});
    }
    return links;
  }

  static std::string get_name(size_t index) { return format_string("link%zu", index); }

  static GstPadProbeReturn record_output(GstPad* pad, GstPadProbeInfo* probe, gpointer link) {
    static_cast<Link*>(link)->outputs.emplace_back(share(GST_PAD_PROBE_INFO_BUFFER(probe)),
                                                   Ref(gst_pad_get_current_caps(pad)));
    return GST_PAD_PROBE_OK;
  }

  std::string describe_chain() const {
    std::string all = "identity";
    for (size_t i = 0; i < links_.size(); ++i)
      all += " ! " + links_[i].test_case->description(get_name(i)) +
             (links_[i].has_queue ? " ! queue" : "");
    note_context(all);
    return all;
  }

  void change_input() {
    format_ = kPlaneFormats.at(random_.between(0, is_long_run() ? 6 : 3) % kPlaneFormats.size());
    size_ = random_.size(is_long_run() ? 70 : 30);
  }

  void change_setting() {
    const int index = random_.between(0, static_cast<int>(links_.size()) - 1);
    Link& link = links_[index];
    if (!link.test_case->property) return;
    link.setting = random_.between(0, static_cast<int>(link.test_case->settings.size()) - 1);
    harness_.set(link.test_case->property, link.test_case->settings[link.setting].value,
                 get_name(index).c_str());
  }

  Random& random_;
  std::vector<Link> links_;
  ElementHarness harness_;
  GstVideoFormat format_{};
  Size size_{};
  GstClockTime time_ = 0;
};

TEST(test_random_chains_with_random_events) {
  const char* seed = g_getenv("CLFILTERS_TEST_SEED");
  Random random(seed ? g_ascii_strtoull(seed, nullptr, 10) : 1);
  for (const char* mode : kHostMemoryModes) {
    const Environment host_memory("GST_CL_HOST_MEMORY", mode);
    const Ref program_cache_owner(gst_cl_context_new(nullptr, nullptr));
    for (int i = 0; i < (is_long_run() ? 200 : 30); ++i) {
      Chain chain(random);
      for (int step = 0; step < 12; ++step) {
        chain.check_stream();
        chain.apply_random_event();
      }
    }
  }
}

}  // namespace
}  // namespace gstcl::test
