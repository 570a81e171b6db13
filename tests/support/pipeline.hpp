// A whole pipeline, for what a harness cannot show.
#pragma once

#include "tests/support/element_harness.hpp"

namespace gstcl::test {

class Pipeline : Immovable {
 public:
  explicit Pipeline(const std::string& description);
  ~Pipeline();

  GstElement* get() const { return pipeline_.get(); }
  GstElement* element(const char* name) const;
  guint64 total(const char* statistic_name) const;

  void play() const;
  // Plays to the end. Gives the text of an error, or nothing.
  std::string run() const;
  // Into the appsrc `name`.
  void push(const char* name, const Picture& picture) const;
  // From the appsink `name`; null at the end of the stream.
  Ref<GstSample> pull(const char* name) const;

 private:
  Ref<GstElement> pipeline_;
};

Picture read_picture(const Ref<GstSample>& sample);

// A PNG or JPEG file.
Picture load_picture(const std::string& path, GstVideoFormat format);

}  // namespace gstcl::test
