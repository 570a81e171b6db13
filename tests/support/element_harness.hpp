// Drives an element, or a chain of them, through GstHarness.
#pragma once

#include <gst/check/gstharness.h>

#include "gst/support/result.hpp"
#include "tests/support/picture.hpp"

namespace gstcl::test {

inline constexpr const char* kOnDevice = "memory:CLMemory";

guint64 get_statistic(GstElement* element, const char* name);

// Of an error or a warning.
std::string get_message_text(GstMessage* message);
// The text of the next error or warning of `type`. Empty at the end of the stream or of the time.
std::string pop_message(GstBus* bus, GstMessageType type, GstClockTime timeout);

std::string get_route(GstElement* element, const char* field = "gl-route");

// "<1,2,3>", the text of an array property.
std::string format_array(const std::vector<int>& values);

class ElementHarness : Immovable {
 public:
  // `description` is as for gst-launch-1.0. It ends in a pad that is always there.
  explicit ElementHarness(const std::string& description, GstContext* context = nullptr);
  ~ElementHarness();

  GstBus* bus() const { return bus_.get(); }
  GstHarness* harness() const { return harness_; }
  // Without a name, the only element.
  GstElement* element(const char* name = nullptr) const;
  void set(const char* property, const std::string& value, const char* name = nullptr) const;

  // Sends caps only when they differ from the last.
  void send_caps(const std::string& caps);
  void accept(const std::string& caps);
  void accept(Size size) {
    accept(format_string("video/x-raw,width=%d,height=%d", size.width, size.height));
  }
  Ref<GstCaps> output_caps() const;

  // A buffer of the pool that the element offers, holding `picture`.
  Ref<GstBuffer> pooled(const Picture& picture, const char* feature = nullptr);
  GstFlowReturn push(Ref<GstBuffer> buffer) const;
  Ref<GstBuffer> pull() const;
  Picture pull_picture() const;
  Ref<GstBuffer> filter_buffer(const Picture& picture, Packing packing = {});
  Picture filter(const Picture& picture, Packing packing = {});

  void flush() const;
  // Goes to NULL and back.
  void restart();
  // The next event of `type` that has left the element, if any.
  Ref<GstEvent> upstream_event(GstEventType type) const;
  Ref<GstEvent> downstream_event(GstEventType type) const;

  // The text of the next message of `type`, or nothing.
  std::string message(GstMessageType type = GST_MESSAGE_ERROR) const;

 private:
  Ref<GstElement> element_;
  Ref<GstBus> bus_{gst_bus_new()};
  GstHarness* harness_;
  std::string caps_;
  Ref<GstBufferPool> pool_;
};

}  // namespace gstcl::test
