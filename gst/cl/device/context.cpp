#include "gst/cl/device/context.hpp"

#include "gst/cl/device/device_selection.hpp"
#include "gst/support/log.hpp"

#define GST_CAT_DEFAULT gstcl::get_context_log()

using namespace gstcl;

namespace {

constexpr const char* kContextField = "context";

Result<ContextRef> open_device(const std::string& selector) {
  const auto devices = TRY(find_devices(selector));
  return Context::create(TRY(Runtime::get_shared(devices.front())));
}

GstCLContext* give_to_application(Result<ContextRef> context, GError** error) {
  if (!propagate_error(context, error)) return nullptr;
  (*context)->state.origin = Context::Origin::kApplication;
  return context->release();
}

}  // namespace

Result<ContextRef> Context::create(std::shared_ptr<Runtime> runtime) {
  auto context = make_object<GstCLContext>(GST_TYPE_CL_CONTEXT);
  Context& state = context->state;
  state.runtime_ = std::move(runtime);
  TRY(state.compute_.open(*state.runtime_));
  if (state.has_transfer_queues()) {
    TRY(state.upload_.open(*state.runtime_));
    TRY(state.download_.open(*state.runtime_));
  }
  const DeviceProfile& profile = state.runtime_->profile;
  GST_INFO_OBJECT(context.get(), "on %s, with %s memory and the tuning table '%s'",
                  profile.device_name.c_str(),
                  state.has_transfer_queues() ? "its own" : "the host's", profile.tuning.name);
  return context;
}

Status Context::finish() {
  Status outcome;
  for (Queue* queue : {&get_upload_queue(), &get_compute_queue(), &get_download_queue()}) {
    const Status finished = queue->finish();
    // The caller is about to free memory, so use the driver's blocking wait if polling has failed.
    if (!finished) (*queue)->finish();
    if (outcome) outcome = finished;
  }
  return outcome;
}

G_DEFINE_TYPE(GstCLContext, gst_cl_context, GST_TYPE_OBJECT)

static void gst_cl_context_init(GstCLContext* self) { new (&self->state) Context(); }

static void gst_cl_context_class_init(GstCLContextClass* context_class) {
  G_OBJECT_CLASS(context_class)->finalize = [](GObject* object) {
    GST_CL_CONTEXT(object)->state.~Context();
    G_OBJECT_CLASS(gst_cl_context_parent_class)->finalize(object);
  };
}

GstCLContext* gst_cl_context_new(const gchar* device, GError** error) {
  return give_to_application(open_device(device ? device : get_default_selector()), error);
}

GstCLContext* gst_cl_context_new_wrapped(cl_context handle, cl_device_id device, GError** error) {
  g_return_val_if_fail(handle && device, nullptr);
  auto runtime = std::make_shared<Runtime>(cl::Context(handle, true), cl::Device(device, true));
  return give_to_application(Context::create(std::move(runtime)), error);
}

cl_context gst_cl_context_get_handle(GstCLContext* context) {
  g_return_val_if_fail(GST_IS_CL_CONTEXT(context), nullptr);
  return context->state.get_runtime().context();
}

cl_device_id gst_cl_context_get_device(GstCLContext* context) {
  g_return_val_if_fail(GST_IS_CL_CONTEXT(context), nullptr);
  return context->state.get_runtime().device();
}

const gchar* gst_cl_context_get_device_name(GstCLContext* context) {
  g_return_val_if_fail(GST_IS_CL_CONTEXT(context), nullptr);
  return context->state.get_runtime().profile.device_name.c_str();
}

cl_command_queue gst_cl_context_get_queue(GstCLContext* context) {
  g_return_val_if_fail(GST_IS_CL_CONTEXT(context), nullptr);
  return context->state.get_compute_queue().get_handle();
}

gboolean gst_cl_context_is_cpu(GstCLContext* context) {
  g_return_val_if_fail(GST_IS_CL_CONTEXT(context), FALSE);
  return context->state.get_runtime().profile.is_cpu;
}

GstContext* gst_cl_context_to_gst_context(GstCLContext* context) {
  g_return_val_if_fail(GST_IS_CL_CONTEXT(context), nullptr);
  GstContext* gst_context = gst_context_new(GST_CL_CONTEXT_TYPE, TRUE);
  gst_context_set_cl_context(gst_context, context);
  return gst_context;
}

void gst_context_set_cl_context(GstContext* gst_context, GstCLContext* context) {
  g_return_if_fail(GST_IS_CONTEXT(gst_context) && GST_IS_CL_CONTEXT(context));
  gst_structure_set(gst_context_writable_structure(gst_context), kContextField, GST_TYPE_CL_CONTEXT,
                    context, nullptr);
}

GstCLContext* gst_context_get_cl_context(GstContext* gst_context) {
  g_return_val_if_fail(GST_IS_CONTEXT(gst_context), nullptr);
  GstCLContext* context = nullptr;
  gst_structure_get(gst_context_get_structure(gst_context), kContextField, GST_TYPE_CL_CONTEXT,
                    &context, nullptr);
  return context;
}
