// The library's debug categories.
#pragma once

#include <gst/gst.h>

namespace gstcl {

GstDebugCategory* get_context_log();
GstDebugCategory* get_gl_log();
GstDebugCategory* get_program_log();
GstDebugCategory* get_transfer_log();

}  // namespace gstcl
