/* libgstcl: OpenCL contexts, memory and filters for GStreamer. */
#pragma once

#include <gst/cl/gstclbufferpool.h>
#include <gst/cl/gstclcontext.h>
#include <gst/cl/gstclkeypointmeta.h>
#include <gst/cl/gstclmemory.h>
