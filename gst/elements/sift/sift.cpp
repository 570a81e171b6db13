#include <algorithm>

#include "gst/cl/gstclkeypointmeta.h"
#include "gst/elements/elements.hpp"
#include "gst/elements/sift/detector.hpp"
#include "gst/elements/sift/view.hpp"

namespace gstcl {
namespace {

using namespace sift;

class Sift {
 public:
  struct Settings : SpaceSettings, DetectorSettings, ViewSettings {
    bool post_messages = false;
  };

  static constexpr ElementInfo kInfo{.name = "clsift",
                                     .type_name = "GstCLSift",
                                     .long_name = "OpenCL SIFT",
                                     .classification = "Filter/Analyzer/Video",
                                     .description =
                                         "Finds and describes the keypoints of each frame's luma "
                                         "by Lowe's SIFT. They are output as a "
                                         "GstCLKeypointMeta and, optionally, as messages",
                                     .separates_fields = false};

  static std::vector<Property<Settings>> get_properties() {
    return {
        make_property<Settings>(
            {"octaves", "Octaves", "The maximum number of octaves to search. 0 searches all"},
            &Settings::octaves, 0, 16),
        make_property<Settings>(
            {"levels", "Levels", "The number of scales searched in each octave"}, &Settings::levels,
            1, 10),
        make_property<Settings>(
            {"sigma", "Sigma", "The Gaussian sigma of each octave's first level"}, &Settings::sigma,
            0.5, 4.5),
        make_property<Settings>(
            {"first-octave", "First octave",
             "-1 doubles the frame first, as OpenCV does. That finds several times "
             "the keypoints, in four times the time and memory"},
            &Settings::first_octave, -1, 0),
        make_property<Settings>(
            {"contrast-threshold", "Contrast threshold",
             "The minimum response of a keypoint, multiplied by 'levels'. White is 1"},
            &Settings::contrast_threshold, 0, 1),
        make_property<Settings>(
            {"edge-threshold", "Edge threshold",
             "The maximum ratio of a keypoint's principal curvatures. Lower values "
             "reject more edges"},
            &Settings::edge_threshold, 1, 10000),
        make_property<Settings>({"max-features", "Maximum features",
                                 "The maximum number of keypoints. The strongest are kept"},
                                &Settings::max_features, 1, 1 << 20),
        make_property({"post-messages", "Post messages",
                       "Waits for each frame's keypoints, and posts them in a message 'clsift'"},
                      &Settings::post_messages),
        make_property<Settings, View>(
            {"view", "View", "What the output shows"}, &Settings::view,
            register_enum("GstCLSiftView",
                          {{"input", "The frame, unchanged"},
                           {"keypoints", "The frame, with a circle on each keypoint"},
                           {"gaussian", "A Gaussian level"},
                           {"dog", "A difference of Gaussians, centred on mid-gray"},
                           {"gradient", "The gradient magnitude of a level"}})),
        make_property<Settings>(
            {"view-octave", "View octave",
             "The octave of the level to show, from 0 for the first. Clamped to the last"},
            &Settings::view_octave, 0, 15),
        make_property<Settings>(
            {"view-level", "View level", "The level to show. Clamped to the last"},
            &Settings::view_level, 0, 12)};
  }

  static bool is_identity(const Settings& settings) { return settings.view == View::kInput; }

  static Result<PassList> configure_passes(const Settings& settings, const StreamFormat& input,
                                           std::span<const StreamFormat> outputs,
                                           const DeviceProfile& profile) {
    PassList list;
    const ScaleSpace space = TRY(add_scale_space(list, profile, settings, input));
    const cl_uint capacity = get_list_capacity(settings, input.info);
    add_detector(list, profile, settings, space, capacity);
    if (!outputs.empty()) add_view(list, profile, settings, space, capacity, input, outputs[0]);
    return list;
  }

  static size_t get_meta_size(const Settings& settings, const GstVideoInfo& info) {
    return GST_CL_KEYPOINT_LIST_SIZE(get_list_capacity(settings, info));
  }

  static void attach_metas(const Settings& settings, GstBuffer* frame, const GstVideoInfo& info,
                           GstBuffer* list) {
    if (GstCLKeypointMeta* existing = gst_buffer_get_cl_keypoint_meta(frame))
      gst_buffer_remove_meta(frame, &existing->meta);
    gst_buffer_add_cl_keypoint_meta(frame, list, get_list_capacity(settings, info));
  }

  static Status finish_frame(const Settings& settings, GstElement* element, GstBuffer* frame) {
    if (!settings.post_messages) return {};
    g_autoptr(GBytes) keypoints = nullptr;
    g_autoptr(GBytes) descriptors = nullptr;
    TRY(call_with_gerror([&](GError** error) {
      gst_cl_keypoint_meta_read(gst_buffer_get_cl_keypoint_meta(frame), &keypoints, &descriptors,
                                error);
    }));
    const auto count = static_cast<guint>(g_bytes_get_size(keypoints) / sizeof(GstCLKeypoint));
    GstStructure* fields = gst_structure_new(
        "clsift", "timestamp", G_TYPE_UINT64, GST_BUFFER_PTS(frame), "count", G_TYPE_UINT, count,
        "keypoints", G_TYPE_BYTES, keypoints, "descriptors", G_TYPE_BYTES, descriptors, nullptr);
    gst_element_post_message(element, gst_message_new_element(GST_OBJECT(element), fields));
    return {};
  }

 private:
  // Every frame in flight holds a list, so small frames get small lists. One keypoint for 16
  // samples of a level is reached only by noise at a very small `sigma`, and the strongest are then
  // kept.
  static cl_uint get_list_capacity(const Settings& settings, const GstVideoInfo& info) {
    const gint64 sample_count = (gint64{info.width} * info.height) << (-2 * settings.first_octave);
    return static_cast<cl_uint>(
        std::min<gint64>(settings.max_features, settings.levels * sample_count / 16 + 16));
  }
};

}  // namespace

ElementDefinition define_sift() { return define_element<Sift>(); }

}  // namespace gstcl
