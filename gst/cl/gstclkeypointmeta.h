/* Keypoints and their descriptors, as `clsift` attaches them to a frame. They stay on the device
 * until they are read, and their positions follow scaling and cropping. */
#pragma once

#include <gst/cl/gstclprelude.h>

G_BEGIN_DECLS

#define GST_CL_DESCRIPTOR_SIZE 128

/* In the frame's pixels, whose centres are at integer coordinates. */
typedef struct {
  gfloat x;
  gfloat y;
  gfloat sigma;
  gfloat angle; /* radians, from the x axis towards the y axis, 0 to 2 pi */
  gfloat response;
} GstCLKeypoint;

/* A list is a buffer that holds a guint32 count, space for `capacity` keypoints, and space for as
 * many descriptors. */
#define GST_CL_KEYPOINT_LIST_SIZE(capacity) \
  (sizeof(guint32) + (gsize)(capacity) * (sizeof(GstCLKeypoint) + GST_CL_DESCRIPTOR_SIZE))

typedef struct {
  GstMeta meta;
  GstBuffer* list;
  guint capacity;
  /* The transform of the frame since the list was created. A keypoint at x in the list is at
   * (x + 0.5) * scale_x + offset_x - 0.5 in this buffer, which can be outside a cropped frame. */
  gdouble scale_x;
  gdouble scale_y;
  gdouble offset_x;
  gdouble offset_y;
  /* Whether the x and y of the list are swapped before that. */
  gboolean is_transposed;
} GstCLKeypointMeta;

#define GST_CL_KEYPOINT_META_API_TYPE (gst_cl_keypoint_meta_api_get_type())
GST_CL_API GType gst_cl_keypoint_meta_api_get_type(void);
GST_CL_API const GstMetaInfo* gst_cl_keypoint_meta_get_info(void);

/**
 * gst_buffer_get_cl_keypoint_meta:
 * @buffer: a frame
 *
 * Returns: (transfer none) (nullable): the first keypoint meta of @buffer, if any
 */
GST_CL_API GstCLKeypointMeta* gst_buffer_get_cl_keypoint_meta(GstBuffer* buffer);

/**
 * gst_buffer_add_cl_keypoint_meta:
 * @buffer: a writable frame
 * @list: a list of keypoints, which gets another reference
 * @capacity: the number of keypoints that @list has space for
 *
 * Returns: (transfer none): the new meta
 */
GST_CL_API GstCLKeypointMeta* gst_buffer_add_cl_keypoint_meta(GstBuffer* buffer, GstBuffer* list,
                                                              guint capacity);

/**
 * gst_buffer_add_transformed_cl_keypoint_meta:
 * @buffer: a writable frame
 * @source: the meta of the original frame
 * @scale_x: the horizontal scale
 * @scale_y: the vertical scale
 * @offset_x: the horizontal translation
 * @offset_y: the vertical translation
 *
 * Adds a meta that shares the list of @source, for a frame that was scaled and then translated.
 * The origin is the top left corner of the first pixel.
 *
 * Returns: (transfer none): the new meta
 */
GST_CL_API GstCLKeypointMeta* gst_buffer_add_transformed_cl_keypoint_meta(
    GstBuffer* buffer, const GstCLKeypointMeta* source, gdouble scale_x, gdouble scale_y,
    gdouble offset_x, gdouble offset_y);

/**
 * gst_cl_keypoint_meta_read:
 * @meta: a #GstCLKeypointMeta
 * @keypoints: (out) (optional) (transfer full): a copy of the #GstCLKeypoints, strongest first
 * @descriptors: (out) (optional) (transfer full): a copy of their descriptors
 * @error: the location for an error
 *
 * Waits for the device, and reads the list.
 *
 * Returns: whether the list could be read
 */
GST_CL_API gboolean gst_cl_keypoint_meta_read(const GstCLKeypointMeta* meta, GBytes** keypoints,
                                              GBytes** descriptors, GError** error);

G_END_DECLS
