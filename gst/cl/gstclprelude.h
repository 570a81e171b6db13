#pragma once

#ifndef __GI_SCANNER__
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#endif

#include <CL/cl.h>
#include <gst/gst.h>

#define GST_CL_API __attribute__((visibility("default")))
