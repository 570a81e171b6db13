// Lists the kernel variants that a tuning table chooses first, without a device.
//
//   list-kernels TUNING_TABLE OUTPUT_DIRECTORY < JOBS
//
// Each line of JOBS is `FORMAT[:OUTPUT_FORMAT] ELEMENT [PROPERTY=VALUE]...`, for a 1080p frame.
// Each distinct variant prints a line of three tab-separated fields: a unique name, the first
// job that uses it, and the build options. Its source is written to OUTPUT_DIRECTORY/NAME.cl.
#include <algorithm>
#include <iostream>
#include <set>
#include <sstream>

#include "gst/elements/elements.hpp"

namespace gstcl {
namespace {

constexpr int kFrameWidth = 1920;
constexpr int kFrameHeight = 1080;

Error make_job_error(const std::string& message) {
  return {G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, message};
}

Result<StreamFormat> make_stream_format(const std::string& name, int width, int height,
                                        size_t frame_index) {
  const GstVideoFormat format = gst_video_format_from_string(name.c_str());
  if (format == GST_VIDEO_FORMAT_UNKNOWN) return make_job_error("Unknown format " + name);
  GstVideoInfo info;
  gst_video_info_set_format(&info, format, width, height);
  return StreamFormat(make_default_frame(info), {BufferId::Kind::kFrame, frame_index});
}

// `assignment` is PROPERTY=VALUE.
Status set_property(const ElementDefinition& element, Operation& operation,
                    const std::string& assignment) {
  for (const Property<Operation>& property : element.properties) {
    const std::string prefix = std::string(property.spec->name) + "=";
    if (!assignment.starts_with(prefix)) continue;
    g_auto(GValue) value = G_VALUE_INIT;
    g_value_init(&value, property.spec->value_type);
    if (!gst_value_deserialize_with_pspec(&value, &assignment[prefix.size()], property.spec)) break;
    const auto change = property.parse(&value, operation);
    if (change.error) return *change.error;
    change.apply(operation);
    return {};
  }
  return make_job_error("Invalid property " + assignment);
}

Result<PassList> configure_job(const std::string& job, const DeviceProfile& profile) {
  std::istringstream words(job);
  std::string formats;
  std::string element_name;
  words >> formats >> element_name;
  const auto& elements = get_element_definitions();
  const auto element = std::ranges::find(elements, element_name, &ElementDefinition::name);
  if (element == elements.end()) return make_job_error("Unknown element " + element_name);
  const std::shared_ptr<Operation> operation = element->default_operation->clone();
  for (std::string assignment; words >> assignment;)
    TRY(set_property(*element, *operation, assignment));

  const size_t colon = formats.find(':');
  const StreamFormat input =
      TRY(make_stream_format(formats.substr(0, colon), kFrameWidth, kFrameHeight, 0));
  const std::string output_format =
      colon == std::string::npos ? formats : formats.substr(colon + 1);
  std::vector<StreamFormat> outputs;
  // Two consecutive levels of a pyramid can share a kernel.
  for (const guint pad_index : element->request_pad_count ? std::vector{1U, 2U} : std::vector{0U}) {
    const auto get_length = [&](Axis axis, int input_length) {
      const SizeRange range = operation->get_output_range(pad_index, axis, input_length);
      return std::clamp(range.preferred, range.min, range.max);
    };
    const int width = get_length(kWidth, kFrameWidth);
    const int height = get_length(kHeight, kFrameHeight);
    outputs.push_back(TRY(make_stream_format(output_format, width, height, outputs.size() + 1)));
    outputs.back().pad_index = pad_index;
    outputs.back().is_size_requested = job.contains(" width=");
  }
  return operation->configure_passes(input, outputs, profile);
}

Status list_kernels(const char* tuning_name, const std::string& output_directory) {
  const Tuning* tuning = find_tuning(tuning_name);
  if (!tuning) return make_job_error(format_string("Unknown tuning table %s", tuning_name));
  // The limits are those of Intel's Gen12 and of AMD's RDNA2, whichever is lower.
  const DeviceProfile profile{.max_group_size = 256,
                              .max_group_dimensions = {256, 256},
                              .local_memory_size = 64 << 10,
                              .max_allocation_size = 1 << 30,
                              .has_fast_fma = true,
                              .tuning = *tuning};
  std::set<std::pair<std::string, std::string>> listed;
  for (std::string job; std::getline(std::cin, job);) {
    for (const Pass& pass : TRY(configure_job(job, profile)).passes) {
      const auto first = std::ranges::find_if(pass.candidates, [&](const auto& candidate) {
        return candidate[0].fits_device(profile);
      });
      for (const Launch& launch : *first) {
        const KernelVariant variant = launch.get_variant();
        const std::string text = variant.get_text();
        if (!listed.emplace(text, variant.options).second) continue;
        const std::string name =
            format_string("%s-%zu", variant.source->get_kernel_name(), listed.size());
        const std::string path = format_string("%s/%s.cl", output_directory.c_str(), name.c_str());
        TRY(call_with_gerror([&](GError** error) {
          g_file_set_contents_full(path.c_str(), text.c_str(), -1, G_FILE_SET_CONTENTS_NONE, 0644,
                                   error);
        }));
        std::cout << name << '\t' << job << '\t' << variant.options << '\n';
      }
    }
  }
  return {};
}

}  // namespace
}  // namespace gstcl

int main(int argc, char** argv) {
  if (argc != 3) {
    g_printerr("Usage: list-kernels TUNING_TABLE OUTPUT_DIRECTORY < JOBS\n");
    return 2;
  }
  // No plugin is needed.
  g_setenv("GST_REGISTRY_DISABLE", "yes", TRUE);
  gst_init(nullptr, nullptr);
  const gstcl::Status status = gstcl::list_kernels(argv[1], argv[2]);
  if (!status) g_printerr("list-kernels: %s\n", status.error().message.c_str());
  return status ? 0 : 1;
}
