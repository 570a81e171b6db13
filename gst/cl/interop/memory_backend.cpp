#include "gst/cl/interop/dmabuf/dmabuf_backend.hpp"
#include "gst/cl/interop/gl/gl_backend.hpp"
#include "gst/cl/interop/system/system_backend.hpp"

namespace gstcl {

std::span<const MemoryType> get_memory_types() {
  static const std::array types{get_system_memory_type(), get_opencl_memory_type(),
                                get_gl_memory_type(), get_dmabuf_memory_type()};
  return types;
}

size_t find_memory_type(const GstCaps* caps) {
  const std::span types = get_memory_types();
  for (size_t i = 0; i < types.size(); ++i) {
    if (gst_caps_features_contains(gst_caps_get_features(caps, 0), types[i].caps_feature)) return i;
  }
  return 0;
}

}  // namespace gstcl
