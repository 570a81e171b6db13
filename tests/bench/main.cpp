// Times each filter beside its peers and the floor, checks its output, and prints a table.
#include <cmath>
#include <map>

#include "gst/support/result.hpp"
#include "tests/bench/floor.hpp"
#include "tests/bench/gl.hpp"
#include "tests/bench/ours.hpp"
#include "tests/bench/peers.hpp"
#include "tests/bench/quality.hpp"
#include "tests/bench/report.hpp"
#include "tests/bench/streams.hpp"
#include "tests/support/pipeline.hpp"

namespace gstcl::bench {
namespace {

enum class Content { kScene, kNoise, kPhoto, kHdr };

struct Job {
  std::string name;
  std::vector<Step> steps;
  std::vector<GstVideoFormat> formats;
  Memory memory = Memory::kDevice;
  Content content = Content::kScene;
};

constexpr auto kRgba = GST_VIDEO_FORMAT_RGBA;
constexpr auto kNv12 = GST_VIDEO_FORMAT_NV12;
constexpr auto kI420Depth10 = GST_VIDEO_FORMAT_I420_10LE;

// Those of clkernel, clscale, cltonemap and cldenoise.
std::vector<Job> list_video_jobs() {
  using enum Operation;
  std::vector<Job> list{
      {"function", {{kFunction}}, {kRgba, kNv12}},
      {"lens", {{kLens}}, {kRgba, kNv12}},
      {"scale-67-to-RGBA", {{kScale, 67, kRgba}}, {kNv12}},
      {"scale-67-then-RGBA", {{kScaleThenConvert, 67, kRgba}}, {kNv12}},
      {"scale-67-to-NV12", {{kScale, 67, kNv12}}, {kRgba, kI420Depth10}},
      {"scale-67-then-NV12", {{kScaleThenConvert, 67, kNv12}}, {kRgba, kI420Depth10}},
      {"tonemap",
       {{kToneMap}},
       {kI420Depth10, GST_VIDEO_FORMAT_P010_10LE},
       Memory::kDevice,
       Content::kHdr},
      {"denoise", {{kDenoise}}, {kNv12, GST_VIDEO_FORMAT_I420, kRgba}}};
  for (const int percent : {67, 25, 50, 150})
    list.push_back(
        {format_string("scale-%d", percent), {{kScale, percent}}, {kRgba, kNv12, kI420Depth10}});
  return list;
}

std::vector<Job> jobs() {
  using enum Operation;
  const std::vector common_formats{GST_VIDEO_FORMAT_GRAY8, kRgba};
  const std::vector all{GST_VIDEO_FORMAT_GRAY8,
                        kRgba,
                        kNv12,
                        GST_VIDEO_FORMAT_I420,
                        GST_VIDEO_FORMAT_P010_10LE,
                        kI420Depth10,
                        GST_VIDEO_FORMAT_I422_10LE,
                        GST_VIDEO_FORMAT_Y444_12LE,
                        GST_VIDEO_FORMAT_GRAY16_LE,
                        GST_VIDEO_FORMAT_RGBA64_LE};
  const std::vector<Step> chain{{kBilateral, 5}, {kTable, 1}, {kPyrDown}, {kResize, 50}};
  std::vector<Job> list{
      {"pyrup", {{kPyrUp}}, all},
      {"pyramid-1-to-4", {{kPyramid, 4}}, common_formats},
      {"laplacian-0-to-2", {{kLaplacian, 2}}, common_formats},
      {"sobel", {{kSobel}}, common_formats},
      {"sift", {{kSift}}, {GST_VIDEO_FORMAT_GRAY8}, Memory::kDevice, Content::kPhoto},
      {"sift-foreign", {{kSift}}, {kNv12}, Memory::kForeign, Content::kPhoto},
      {"sift-doubled", {{kSift, -1}}, {GST_VIDEO_FORMAT_GRAY8}, Memory::kDevice, Content::kPhoto},
      {"pyrdown", {{kPyrDown}}, all},
      {"lut-table", {{kTable, 1}}, common_formats},
      {"lut-curves", {{kTable, 3}}, {kRgba}},
      {"lut-sepia", {{kSepia}}, all},
      {"cube-noise", {{kCube, 33}}, {kRgba, kNv12}, Memory::kDevice, Content::kNoise},
      {"convert-to-RGBA",
       {{kConvert, kRgba}},
       {GST_VIDEO_FORMAT_YUY2, kNv12, GST_VIDEO_FORMAT_I420, GST_VIDEO_FORMAT_P010_10LE,
        GST_VIDEO_FORMAT_RGB, GST_VIDEO_FORMAT_A444_10LE, GST_VIDEO_FORMAT_GBR}},
      {"convert-to-NV12",
       {{kConvert, kNv12}},
       {kRgba, GST_VIDEO_FORMAT_YUY2, kI420Depth10, GST_VIDEO_FORMAT_I422_10LE,
        GST_VIDEO_FORMAT_Y210}},
      // The second must take at most 1.15 times as long as the first.
      {"cube-33", {{kCube, 33}}, {kI420Depth10}, Memory::kDevice, Content::kPhoto},
      {"cube-33-to-NV12", {{kCube, 33, kNv12}}, {kI420Depth10}, Memory::kDevice, Content::kPhoto},
      {"chain-device", chain, {kRgba}},
      {"chain-system", chain, {kRgba}, Memory::kSystem},
      {"chain-foreign", chain, {kRgba}, Memory::kForeign}};
  // The first amount of a series runs in every format.
  const auto series = [&](const char* name, Operation operation, const std::vector<int>& amounts) {
    for (const int amount : amounts) {
      list.push_back({format_string("%s-%d", name, amount),
                      {{operation, amount}},
                      amount == amounts[0] ? all : common_formats});
    }
  };
  series("bilateral", kBilateral, {5, 3, 7, 9, 11, 15, 21, 31});
  series("resize", kResize, {50, 10, 25, 33, 49, 65, 90, 150});
  series("gaussian", kGaussian, {7, 3, 5, 11, 19, 25, 27, 61, 193});
  series("kernel", kKernel, {3, 5, 7, 9, 15, 31});
  list.append_range(list_video_jobs());
  for (const int size : {33, 17, 65}) {
    list.push_back({format_string("cube-%d", size),
                    {{kCube, size}},
                    {kRgba, kNv12},
                    Memory::kDevice,
                    Content::kPhoto});
  }
  return list;
}

struct Options {
  gboolean alone = FALSE;
  gboolean unchecked = FALSE;
  gboolean gl = FALSE;
  gboolean streams = FALSE;
  gboolean start_up = FALSE;
  gboolean quality = FALSE;
  char* photo = nullptr;
  char* chart = nullptr;
  char* csv = nullptr;
};

// Repeated, not enlarged, so that it keeps its detail.
Picture load_tiled_photo(const char* path, GstVideoFormat format, Size size) {
  const Picture photo = test::load_picture(path, format);
  return Picture(format, size).fill([&](int c, int x, int y) {
    const test::Component& tile = photo.components[c];
    return tile.at(x % tile.size.width, y % tile.size.height);
  });
}

Picture make_input(Content content, GstVideoFormat format, Size size, const Options& options) {
  test::Random random(1);
  if (content == Content::kHdr) {
    Picture picture = test::scene(format, size, random);
    gst_video_colorimetry_from_string(&picture.info.colorimetry, GST_VIDEO_COLORIMETRY_BT2100_PQ);
    return picture;
  }
  if (content == Content::kPhoto && options.photo)
    return load_tiled_photo(options.photo, format, size);
  return (content == Content::kNoise   ? test::noise
          : content == Content::kScene ? test::scene
                                       : test::spots)(format, size, random);
}

constexpr std::array<Size, 7> kSizes{
    {{640, 360}, {854, 480}, {1280, 720}, {1920, 1080}, {2561, 1441}, {3840, 2160}, {7680, 4320}}};

struct Timing {
  double cutoff_us = INFINITY;
  std::string list;
  double best = NAN;

  void add(const Implementation& implementation, const Workload& workload) {
    if (!implementation.runner) return;
    const double time = measure(*implementation.runner, workload.frames(), cutoff_us);
    list += format_string("%s%s %.1f", list.empty() ? "" : ", ", implementation.name.c_str(), time);
    best = std::fmin(best, time);
  }
};

void set_targets(const Workload& workload, Measurement& measurement) {
  const Operation first = workload.steps[0].operation;
  if (workload.on_gpu && workload.memory != Memory::kDevice) {
    measurement.speedup_target = 4;
    measurement.floor_target = 1.25;
  } else if (first == Operation::kBilateral && workload.steps.size() == 1) {
    measurement.speedup_target = workload.on_gpu ? 5 : 3;
  } else if (first == Operation::kDenoise) {
    measurement.speedup_target = 10;
  } else if (!workload.on_gpu && (first == Operation::kCube || first == Operation::kToneMap ||
                                  first == Operation::kSift)) {
    measurement.speedup_target = first == Operation::kSift ? 3 : 5;
  }
}

// Many jobs move the same bytes.
double measure_floor(const Workload& workload, GstCLContext* context) {
  static std::map<std::tuple<size_t, size_t, Memory>, Timing> known;
  const auto [entry, is_new] =
      known.try_emplace({workload.input.info.size, workload.output_bytes(), workload.memory});
  // A CPU's floor changes with the machine's other load, so it is timed beside each job.
  if (is_new || !workload.on_gpu) {
    entry->second = {};
    for (const Implementation& copy : make_floors(workload, context))
      entry->second.add(copy, workload);
  }
  return entry->second.best;
}

bool run(Measurement& measurement, const Workload& workload, GstCLContext* context,
         const Options& options) {
  auto ours = make_ours(workload, context);
  const double time = measure(*ours, workload.frames());
  const auto mismatch = options.unchecked ? std::nullopt : ours->find_mismatch();
  ours.reset();
  // Some peers take a second for each frame.
  Timing peers{std::max(20 * time, 5000.0)};
  if (!options.alone) {
#ifdef HAVE_OPENCV
    peers.add(make_opencv(workload), workload);
#endif
#ifdef HAVE_FFMPEG
    visit_ffmpeg_peers(workload, [&](const Implementation& peer) { peers.add(peer, workload); });
#endif
    peers.add(make_videoconvert(workload), workload);
#ifdef HAVE_NPP
    peers.add(make_npp(workload), workload);
#endif
  }
  measurement = {measurement.label, time, peers.list, peers.best,
                 options.alone ? NAN : measure_floor(workload, context)};
  set_targets(workload, measurement);
  print_row(measurement, mismatch ? " WRONG: " + *mismatch : "");
  return !mismatch;
}

void print_load_time() {
  const std::string& path = cube_file(65);
  const Ref element(GST_ELEMENT(gst_object_ref_sink(gst_element_factory_make("cllut", nullptr))));
  const gint64 start = g_get_monotonic_time();
  g_object_set(element.get(), "location", path.c_str(), nullptr);
  g_print("\nA .cube file of 65 a side loads in %" G_GINT64_FORMAT " ms\n",
          (g_get_monotonic_time() - start) / 1000);
}

bool run_all(const GRegex* only, const Options& options, GstCLContext* context) {
  print_heading(gst_cl_context_get_device_name(context));
  std::vector<Measurement> rows;
  bool all_correct = true;
  for (const Size size : kSizes) {
    std::map<std::pair<Content, GstVideoFormat>, std::optional<Picture>> inputs;
    for (const Job& job : jobs()) {
      for (const GstVideoFormat format : job.formats) {
        const std::string label =
            format_string("%s %s %dx%d", job.name.c_str(), gst_video_format_to_string(format),
                          size.width, size.height);
        if (!g_regex_match(only, label.c_str(), {}, nullptr)) continue;
        if (job.steps[0].operation == Operation::kSift && size.height > 2160) continue;
        auto& input = inputs[{job.content, format}];
        if (!input) input = make_input(job.content, format, size, options);
        const Workload workload{job.steps, job.memory, *input, !gst_cl_context_is_cpu(context)};
        all_correct &= run(rows.emplace_back(Measurement{label}), workload, context, options);
      }
    }
  }
  print_worst(rows);
  const auto write_file = [&](const char* path, const std::string& content) {
    g_autoptr(GError) error = nullptr;
    if (!path || g_file_set_contents(path, content.c_str(), -1, &error)) return;
    g_printerr("%s\n", error->message);
    all_correct = false;
  };
  write_file(options.chart, draw_chart(rows, gst_cl_context_get_device_name(context)));
  write_file(options.csv, format_csv(rows));
  if (g_regex_match(only, "cube-load", {}, nullptr)) print_load_time();
  return all_correct;
}

}  // namespace
}  // namespace gstcl::bench

int main(int argc, char** argv) {
  gstcl::bench::Options options;
  const std::array<GOptionEntry, 10> entries{{
      {"alone", 0, 0, G_OPTION_ARG_NONE, &options.alone, "Leave out the peers and the floor"},
      {"unchecked", 0, 0, G_OPTION_ARG_NONE, &options.unchecked,
       "Leave out the references, which take seconds at 8K"},
      {"gl", 0, 0, G_OPTION_ARG_NONE, &options.gl, "Time a chain from and to GL instead"},
      {"streams", 0, 0, G_OPTION_ARG_NONE, &options.streams, "Count the streams that fit instead"},
      {"start-up", 0, 0, G_OPTION_ARG_NONE, &options.start_up,
       "Time the first frame instead; run it twice, for a warm cache"},
      {"quality", 0, 0, G_OPTION_ARG_NONE, &options.quality,
       "Compare denoisers instead, on the clips that replace REGEX"},
      {"chart", 0, 0, G_OPTION_ARG_FILENAME, &options.chart, "Also draw the results", "SVG"},
      {"csv", 0, 0, G_OPTION_ARG_FILENAME, &options.csv, "Also write all results to a file", "CSV"},
      {"photo", 0, 0, G_OPTION_ARG_FILENAME, &options.photo,
       "For cube and sift, instead of generated spots", "PNG"},
  }};
  g_autoptr(GOptionContext) parser = g_option_context_new(
      "[REGEX] - time the jobs that match, such as 'pyrdown RGBA 3840'; by default those at 1080p");
  g_option_context_add_main_entries(parser, entries.data(), nullptr);
  g_option_context_add_group(parser, gst_init_get_option_group());
  g_autoptr(GError) error = nullptr;
  g_autoptr(GRegex) only = nullptr;
  g_autoptr(GstCLContext) context = nullptr;
  if (g_option_context_parse(parser, &argc, &argv, &error)) {
#ifdef HAVE_FFMPEG
    if (options.quality)
      return gstcl::bench::run_quality({argv + 1, argv + argc}, !options.alone) ? 0 : 2;
#endif
    only = g_regex_new(argc > 1 ? argv[1] : "1920x1080", {}, {}, &error);
  }
  if (only && (options.start_up || options.streams)) {
    (options.streams ? gstcl::bench::run_streams : gstcl::bench::run_start_up)();
    return 0;
  }
  if (only) context = gst_cl_context_new(nullptr, &error);
  if (!context) {
    g_printerr("%s\n", error->message);
    return 2;
  }
  if (options.gl) return gstcl::bench::run_gl() ? 0 : 1;
  return gstcl::bench::run_all(only, options, context) ? 0 : 1;
}
