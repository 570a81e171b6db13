// The plugin's elements.
#pragma once

#include "gst/base/element.hpp"

namespace gstcl {

ElementDefinition define_bilateral();
ElementDefinition define_convert();
ElementDefinition define_convolve();
ElementDefinition define_denoise();
ElementDefinition define_fedresize();
ElementDefinition define_kernel();
ElementDefinition define_lut();
ElementDefinition define_pyramid();
ElementDefinition define_pyrdown();
ElementDefinition define_pyrup();
ElementDefinition define_scale();
ElementDefinition define_sift();
ElementDefinition define_tonemap();

// They are never destroyed, since their types cannot be unregistered.
inline const std::vector<ElementDefinition>& get_element_definitions() {
  static const auto& definitions = *new std::vector{
      define_bilateral(), define_convert(), define_convolve(), define_denoise(), define_fedresize(),
      define_kernel(),    define_lut(),     define_pyramid(),  define_pyrdown(), define_pyrup(),
      define_scale(),     define_sift(),    define_tonemap()};
  return definitions;
}

}  // namespace gstcl
