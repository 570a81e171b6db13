// Every element with its reference, for tests of common behavior.
#pragma once

#include "tests/reference/expected.hpp"

namespace gstcl::test {

struct ElementTestCase {
  struct Setting {
    const char* value;
    std::function<Expected(const Picture&)> expected;
  };

  // A gst-launch-1.0 description with the first setting. It has always pads at both ends.
  std::string description(const std::string& name = "subject") const;
  Expected expected(const Picture& input) const { return settings[0].expected(input); }
  // Whether its output format can differ from the input's.
  bool converts() const;

  const char* factory;
  // The property that `settings` apply to, or null.
  const char* property;
  std::vector<Setting> settings;
};

const std::vector<ElementTestCase>& get_test_cases();

}  // namespace gstcl::test
