#include "tests/support/picture.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace gstcl::test {
namespace {

bool has_padding_byte(const GstVideoFormatInfo& format) {
  return GST_VIDEO_FORMAT_INFO_IS_RGB(&format) && format.n_components == 3 &&
         format.pixel_stride[0] == 4;
}

// Of `component` within its pixel. GStreamer's component_size offsets are wrong for Y210, Y212 and
// P010.
guint get_byte_offset(const GstVideoFormatInfo& format, size_t component) {
  if (component == format.n_components)
    return 6 - format.poffset[0] - format.poffset[1] - format.poffset[2];
  if (g_str_has_prefix(format.name, "Y21")) return std::array{0U, 2U, 6U}.at(component);
  return format.bits > 8 ? GST_ROUND_UP_2(format.poffset[component]) : format.poffset[component];
}

guint get_shift(const GstVideoFormatInfo& format) {
  return format.format == GST_VIDEO_FORMAT_Y210 ? 6 : format.shift[0];
}

// Converts between the byte order of `format` and the host's, in either direction.
guint16 convert_byte_order(const GstVideoFormatInfo& format, guint16 word) {
  const bool is_big_endian = std::string_view(format.name).ends_with("BE");
  return is_big_endian == (std::endian::native == std::endian::big) ? word : std::byteswap(word);
}

// Calls `visit` with each sample and its address in `buffer`.
template <class PictureType, class Visit>
void for_each_sample(GstBuffer* buffer, GstMapFlags access, PictureType& picture, Visit visit) {
  GstVideoFrame frame;
  const bool mapped =
      gst_video_frame_map(&frame, &picture.info, buffer,
                          static_cast<GstMapFlags>(access | +GST_VIDEO_FRAME_MAP_FLAG_NO_REF));
  g_assert_true(mapped);
  const GstVideoFormatInfo& format = *picture.info.finfo;
  for (size_t c = 0; c < picture.components.size(); ++c) {
    auto& component = picture.components[c];
    const bool is_padding = c == format.n_components;
    const size_t layout_index = is_padding ? 0 : c;
    auto* first =
        static_cast<guint8*>(frame.data[format.plane[layout_index]]) + get_byte_offset(format, c);
    auto sample = component.samples.begin();
    for (gint64 y = 0; y < component.size.height; ++y) {
      guint8* row = first + y * frame.info.stride[format.plane[layout_index]];
      for (gint64 x = 0; x < component.size.width; ++x) {
        visit(*sample++, row + x * format.pixel_stride[layout_index]);
      }
    }
  }
  gst_video_frame_unmap(&frame);
}

}  // namespace

Picture::Picture(GstVideoFormat format, Size size) {
  gst_video_info_set_format(&info, format, size.width, size.height);
  info.fps_n = 30;
  for (guint c = 0; c < info.finfo->n_components; ++c) {
    const Size component_size{GST_VIDEO_INFO_COMP_WIDTH(&info, c),
                              GST_VIDEO_INFO_COMP_HEIGHT(&info, c)};
    components.push_back(
        {component_size,
         std::vector<guint16>(static_cast<size_t>(component_size.width) * component_size.height)});
  }
  if (has_padding_byte(*info.finfo)) components.push_back(components[0]);
}

std::string Picture::caps(const char* feature) const {
  const Ref fixed_caps(gst_video_info_to_caps(&info));
  if (feature)
    gst_caps_set_features_simple(fixed_caps.get(), gst_caps_features_from_string(feature));
  g_autofree char* text = gst_caps_to_string(fixed_caps.get());
  return text;
}

Picture& Picture::fill(const std::function<double(int, int, int)>& value) {
  for (int c = 0; c < static_cast<int>(components.size()); ++c) {
    for (int y = 0; y < components[c].size.height; ++y) {
      for (int x = 0; x < components[c].size.width; ++x) {
        components[c].at(x, y) =
            static_cast<guint16>(std::lround(std::clamp<double>(value(c, x, y), 0, max())));
      }
    }
  }
  return *this;
}

bool Picture::operator==(const Picture& other) const {
  return format() == other.format() && info.width == other.info.width &&
         std::equal(components.begin(), components.end(), other.components.begin(),
                    [](const Component& a, const Component& b) { return a.samples == b.samples; });
}

Size Random::size(int longest) {
  const auto side = [&] { return between(1, between(0, 3) == 0 ? std::min(5, longest) : longest); };
  return {side(), side()};
}

Picture noise(GstVideoFormat format, Size size, Random& random) {
  Picture picture(format, size);
  return picture.fill([&](int, int, int) { return random.between(0, picture.max()); });
}

Picture scene(GstVideoFormat format, Size size, Random& random) {
  Picture picture(format, size);
  const int phase = random.between(0, 1000);
  return picture.fill([&](int c, int x, int y) {
    const int ramp = std::abs((x * (c + 1) + y * (3 - c) + phase) % 1400 - 700) / 4;
    const int step = (x / 23 + y / 17) % 3 * 30;
    return (ramp + step + random.between(0, 2047) / 100.0) * picture.max() / 255;
  });
}

Picture spots(GstVideoFormat format, Size size, Random& random) {
  std::vector<double> shades(static_cast<size_t>(size.width) * size.height, 0.5);
  for (size_t i = 0; i < shades.size() / 150; ++i) {
    const int center_x = random.between(0, size.width - 1);
    const int center_y = random.between(0, size.height - 1);
    const double radius = 3 / std::sqrt(random.between(0.005, 1.0));
    const double shade = random.between(0.1, 0.9);
    const auto half_width = static_cast<int>(radius);
    for (int y = std::max(center_y - half_width, 0);
         y <= std::min(center_y + half_width, size.height - 1); ++y) {
      for (int x = std::max(center_x - half_width, 0);
           x <= std::min(center_x + half_width, size.width - 1); ++x) {
        double& pixel = shades[static_cast<size_t>(y) * size.width + x];
        pixel +=
            (shade - pixel) * std::clamp(radius - std::hypot(x - center_x, y - center_y), 0.0, 0.8);
      }
    }
  }
  Picture picture(format, size);
  return picture.fill([&](int c, int x, int y) {
    const double shade = shades[static_cast<size_t>(y) * size.width + x];
    return picture.max() * (picture.is_yuv() && c > 0 ? 0.5 : shade * (1 - 0.1 * c));
  });
}

std::vector<GstVideoFormat> list_template_formats(const char* factory_name) {
  const Ref element(
      GST_ELEMENT(gst_object_ref_sink(gst_element_factory_make(factory_name, nullptr))));
  GstCaps* template_caps = gst_element_get_pad_template(element.get(), "sink")->caps;
  guint format_count = 0;
  const GstVideoFormat* all = gst_video_formats_raw(&format_count);
  std::vector<GstVideoFormat> formats;
  std::copy_if(all, all + format_count, std::back_inserter(formats), [&](GstVideoFormat format) {
    return gst_caps_can_intersect(template_caps, Ref(gst_video_make_raw_caps(&format, 1)).get());
  });
  return formats;
}

Ref<GstBuffer> to_buffer(const Picture& picture, Packing packing) {
  const GstVideoInfo& info = picture.info;
  const guint planes = info.finfo->n_planes;
  std::array<gsize, GST_VIDEO_MAX_PLANES> offsets{};
  std::array<gint, GST_VIDEO_MAX_PLANES> strides{};
  const bool is_default =
      !packing.row_padding && !packing.offset && !packing.separate_planes && !packing.bottom_up;
  Ref buffer(gst_buffer_new());
  gsize end = 0;
  for (guint i = 0; i < planes && !is_default; ++i) {
    const gsize stride = info.stride[i] + packing.row_padding;
    const gsize size = packing.offset + stride * picture.components[i].size.height;
    offsets.at(i) = packing.bottom_up ? end + size - stride : end + packing.offset;
    strides.at(i) = static_cast<gint>(stride) * (packing.bottom_up ? -1 : 1);
    end += size;
    if (packing.separate_planes) {
      gst_buffer_append_memory(buffer.get(), gst_allocator_alloc(nullptr, size, nullptr));
    }
  }
  if (!packing.separate_planes) {
    gst_buffer_append_memory(buffer.get(),
                             gst_allocator_alloc(nullptr, is_default ? info.size : end, nullptr));
  }
  if (!is_default) {
    gst_buffer_add_video_meta_full(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE, picture.format(),
                                   info.width, info.height, planes, offsets.data(), strides.data());
  }
  // A nonzero pattern exposes padding that leaks into a result.
  gst_buffer_memset(buffer.get(), 0, 0xa5, gst_buffer_get_size(buffer.get()));
  write_into(buffer.get(), picture);
  return buffer;
}

void write_into(GstBuffer* buffer, const Picture& picture) {
  const GstVideoFormatInfo& format = *picture.info.finfo;
  for_each_sample(buffer, GST_MAP_WRITE, picture, [&](guint16 sample, guint8* address) {
    if (format.bits == 8) {
      *address = sample;
    } else {
      const guint16 word = convert_byte_order(format, sample << get_shift(format));
      std::memcpy(address, &word, sizeof(word));
    }
  });
}

Picture from_buffer(GstBuffer* buffer, const GstCaps* caps) {
  GstVideoInfo info;
  g_assert_true(gst_video_info_from_caps(&info, caps));
  Picture picture(info.finfo->format, {info.width, info.height});
  picture.info = info;
  // GStreamer 1.22 drops this field from caps that have no colorimetry.
  if (const char* site = gst_structure_get_string(gst_caps_get_structure(caps, 0), "chroma-site"))
    picture.info.chroma_site = gst_video_chroma_site_from_string(site);
  const guint shift = get_shift(*info.finfo);
  for_each_sample(buffer, GST_MAP_READ, picture, [&](guint16& sample, const guint8* address) {
    guint16 word = *address;
    if (info.finfo->bits > 8) {
      std::memcpy(&word, address, sizeof(word));
      word = convert_byte_order(*info.finfo, word);
    }
    if (word % (1U << shift) != 0) g_error("the unused bits of a sample are not zero");
    sample = word >> shift;
  });
  return picture;
}

}  // namespace gstcl::test
