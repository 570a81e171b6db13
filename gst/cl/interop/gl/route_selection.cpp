#include "gst/cl/interop/gl/route_selection.hpp"

#include <algorithm>

#include "gst/cl/interop/gl/route_probe.hpp"
#include "gst/cl/interop/gl/textures.hpp"
#include "gst/support/log.hpp"

#define GST_CAT_DEFAULT gstcl::get_gl_log()

namespace gstcl {
namespace {

struct RouteSelector {
  GlExecutionContext execution;
  const GlContextRef& gl;
  const std::vector<cl::Device>& devices;
  const std::vector<GstVideoFormat>& formats;

  Result<GlExecutionContext> probe(const ContextRef& context, Result<GlRouteRef> route) const {
    GlExecutionContext candidate = execution;
    candidate.context = context;
    candidate.gl = TRY(std::move(route));
    for (const GstVideoFormat format : formats) TRY(probe_route(candidate, format));
    return candidate;
  }

  Result<GlExecutionContext> try_external_memory() const {
#ifdef HAVE_VULKAN
    return probe(execution.context, open_external_memory_route(gl, execution.context));
#else
    return gl_error("The plugin was built without Vulkan");
#endif
  }

  Result<GlExecutionContext> try_gl_sharing() const {
    auto current = probe(execution.context, open_gl_sharing_route(gl, execution.context));
    if (current || devices.empty()) return current;
    const ContextRef sharing = TRY(create_sharing_context(gl, devices));
    return probe(sharing, open_gl_sharing_route(gl, sharing));
  }

  Result<GlExecutionContext> try_copy() const {
    GlExecutionContext copying = execution;
    copying.gl = open_copy_route(gl);
    return copying;
  }
};

constexpr std::array kRoutes{std::pair{"external-memory", &RouteSelector::try_external_memory},
                             std::pair{"gl-sharing", &RouteSelector::try_gl_sharing},
                             std::pair{"copy", &RouteSelector::try_copy}};

}  // namespace

Result<GlExecutionContext> select_route(GlExecutionContext execution, const GlContextRef& gl,
                                        std::vector<cl::Device> devices,
                                        const std::vector<GstVideoFormat>& formats) {
  const auto uuid = get_device_uuid(gl);
  const auto is_gl_device = [&](const cl::Device& device) {
    return uuid && get_device_uuid(device) == uuid;
  };
  if (const auto found = std::ranges::find_if(devices, is_gl_device); found != devices.end()) {
    devices = {cl::Device(*found)};
    if (devices[0]() != execution.context->state.get_runtime().device()) {
      execution.context = TRY(Context::create(TRY(Runtime::get_shared(devices[0]))));
    }
  }
  const char* forced = g_getenv("GST_CL_GL_ROUTE");
  if (forced && !*forced) forced = nullptr;
  const RouteSelector selector{execution, gl, devices, formats};
  std::string reasons;
  for (const auto& [name, try_route] : kRoutes) {
    if (forced && !g_str_equal(forced, name)) continue;
    auto routed = (selector.*try_route)();
    if (!routed) {
      reasons += format_string(" %s: %s", name, routed.error().message.c_str());
      continue;
    }
    GST_INFO_OBJECT(execution.element, "the GL route is '%s'.%s", name, reasons.c_str());
    static std::atomic<bool> has_warned = false;
    if (try_route == &RouteSelector::try_copy && !has_warned.exchange(true)) {
      GST_WARNING_OBJECT(execution.element, "GL frames are copied through host memory.%s",
                         forced ? " GST_CL_GL_ROUTE selects this route." : reasons.c_str());
    }
    return routed;
  }
  return Error{
      GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
      format_string("The route that GST_CL_GL_ROUTE selects cannot be used.%s Unset it, or set it "
                    "to external-memory, gl-sharing or copy.",
                    reasons.c_str())};
}

}  // namespace gstcl
