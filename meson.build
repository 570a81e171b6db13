project(
  'gst-clfilters',
  'cpp',
  'c',
  version: '0.1.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.0',
  default_options: [
    'cpp_eh=none',
    'buildtype=debugoptimized',
    'warning_level=2',
  ],
)

cpp = meson.get_compiler('cpp')
if cpp.get_id() == 'gcc' and cpp.version().version_compare('< 16')
  error('GCC 16 or later is needed, but this is @0@. Name one in CC and CXX.'.format(cpp.version()))
endif

# Debian 12's Meson does not know these standards as values of c_std and cpp_std.
add_project_arguments('-std=gnu23', language: 'c')
add_project_arguments(
  '-std=gnu++23',
  '-DCL_TARGET_OPENCL_VERSION=120',
  '-DCL_HPP_TARGET_OPENCL_VERSION=120',
  '-DCL_HPP_MINIMUM_OPENCL_VERSION=120',
  '-Wno-missing-field-initializers',
  language: 'cpp',
)

# Headers that kernels share with the host include each other relative to kernels/.
root = include_directories('.', 'kernels')

gst_version = '>= 1.22'
gst_dep = dependency('gstreamer-1.0', version: gst_version, include_type: 'system')
gst_base_dep = dependency('gstreamer-base-1.0', version: gst_version, include_type: 'system')
gst_video_dep = dependency('gstreamer-video-1.0', version: gst_version, include_type: 'system')
gst_gl_dep = dependency('gstreamer-gl-1.0', version: gst_version, include_type: 'system')
gst_allocators_dep = dependency('gstreamer-allocators-1.0', version: gst_version, include_type: 'system')
gst_app_dep = dependency('gstreamer-app-1.0', version: gst_version, include_type: 'system')
gio_dep = dependency('gio-2.0', version: '>= 2.74', include_type: 'system')
opencl_dep = dependency('OpenCL')
cpp.has_header('CL/opencl.hpp', required: true)

subdir('kernels')
subdir('gst')
subdir('tools')
subdir('examples')
subdir('tests')
