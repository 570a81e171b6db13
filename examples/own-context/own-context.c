/* Gives a pipeline the application's cl_context, then measures each filtered frame with the
 * application's own kernel. No frame leaves the device. */
#include <gst/app/app.h>
#include <gst/cl/gstcl.h>
#include <stdlib.h>

static const char* kernel_source =
    "kernel void sum_rows(global const uchar* frame, int offset, int stride, int width,\n"
    "                     global uint* total) {\n"
    "  global const uchar* row = frame + offset + get_global_id(0) * stride;\n"
    "  uint sum = 0;\n"
    "  for (int x = 0; x < width; ++x) sum += row[x];\n"
    "  atomic_add(total, sum);\n"
    "}\n";

static void require(gboolean condition, const char* message) {
  if (condition) return;
  g_printerr("%s\n", message);
  exit(1);
}

static cl_device_id find_first_device(void) {
  cl_platform_id platforms[16];
  cl_uint count = 0;
  cl_device_id device = nullptr;
  clGetPlatformIDs(G_N_ELEMENTS(platforms), platforms, &count);
  for (cl_uint i = 0; !device && i < MIN(count, G_N_ELEMENTS(platforms)); ++i) {
    clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  }
  require(device != nullptr, "No OpenCL device was found");
  return device;
}

static double compute_mean_level(GstBuffer* frame, GstCLContext* context, cl_kernel kernel) {
  const GstVideoMeta* layout = gst_buffer_get_video_meta(frame);
  GstMemory* memory = gst_buffer_peek_memory(frame, 0);
  const cl_int offset = (cl_int)(memory->offset + layout->offset[0]);
  const size_t rows = layout->height;
  cl_uint total = 0;
  cl_mem result = clCreateBuffer(gst_cl_context_get_handle(context), CL_MEM_COPY_HOST_PTR,
                                 sizeof total, &total, nullptr);

  /* On the context's own queue, the kernel runs after the filters without any waiting here. */
  cl_command_queue queue = gst_cl_context_get_queue(context);
  cl_mem pixels = gst_cl_memory_acquire(memory, GST_MAP_READ, nullptr);
  require(pixels != nullptr, "The frame cannot be used");
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &pixels);
  clSetKernelArg(kernel, 1, sizeof offset, &offset);
  clSetKernelArg(kernel, 2, sizeof(cl_int), &layout->stride[0]);
  clSetKernelArg(kernel, 3, sizeof(cl_int), &layout->width);
  clSetKernelArg(kernel, 4, sizeof(cl_mem), &result);
  require(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &rows, nullptr, 0, nullptr, nullptr) ==
              CL_SUCCESS,
          "The kernel cannot be launched");
  gst_cl_memory_release(memory, GST_MAP_READ);

  clEnqueueReadBuffer(queue, result, CL_TRUE, 0, sizeof total, &total, 0, nullptr, nullptr);
  clReleaseMemObject(result);
  return (double)total / layout->width / layout->height;
}

static void run_pipeline(GstCLContext* context, cl_kernel kernel) {
  g_autoptr(GError) error = nullptr;
  g_autoptr(GstElement) pipeline = gst_parse_launch(
      "videotestsrc num-buffers=5 pattern=solid-color foreground-color=0xff404040"
      " ! video/x-raw,format=GRAY8 ! cllut preset=invert ! clpyrdown name=last"
      " ! video/x-raw(memory:CLMemory) ! appsink name=sink sync=false",
      &error);
  require(!error, error ? error->message : nullptr);
  g_autoptr(GstContext) gst_context = gst_context_new(GST_CL_CONTEXT_TYPE, TRUE);
  gst_context_set_cl_context(gst_context, context);
  gst_element_set_context(pipeline, gst_context);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  require(gst_element_get_state(pipeline, nullptr, nullptr, GST_CLOCK_TIME_NONE) !=
              GST_STATE_CHANGE_FAILURE,
          "The pipeline does not start");

  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
  for (GstSample* sample; (sample = gst_app_sink_pull_sample(GST_APP_SINK(sink)));
       gst_sample_unref(sample)) {
    g_print("mean level %.1f\n",
            compute_mean_level(gst_sample_get_buffer(sample), context, kernel));
  }

  g_autoptr(GstStructure) stats = nullptr;
  guint64 downloads = 0;
  gst_child_proxy_get(GST_CHILD_PROXY(pipeline), "last::stats", &stats, nullptr);
  gst_structure_get_uint64(stats, "downloads", &downloads);
  g_print("%" G_GUINT64_FORMAT " downloads\n", downloads);
  gst_element_set_state(pipeline, GST_STATE_NULL);
}

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  cl_device_id device = find_first_device();
  cl_context handle = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_program program = clCreateProgramWithSource(handle, 1, &kernel_source, nullptr, nullptr);
  require(clBuildProgram(program, 1, &device, "", nullptr, nullptr) == CL_SUCCESS,
          "The kernel does not build");
  cl_kernel kernel = clCreateKernel(program, "sum_rows", nullptr);

  g_autoptr(GError) error = nullptr;
  g_autoptr(GstCLContext) context = gst_cl_context_new_wrapped(handle, device, &error);
  require(context != nullptr, error ? error->message : nullptr);
  run_pipeline(context, kernel);

  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseContext(handle);
  return 0;
}
