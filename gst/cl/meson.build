gstcl_headers = files(
  'gstcl.h',
  'gstclbufferpool.h',
  'gstclcontext.h',
  'gstclkeypointmeta.h',
  'gstclmemory.h',
  'gstclprelude.h',
)

gstcl_sources = support_sources + files(
  'device/context.cpp',
  'device/context_finder.cpp',
  'device/cpu_tuning.cpp',
  'device/device_profile.cpp',
  'device/device_selection.cpp',
  'device/gpu_tuning.cpp',
  'device/queue.cpp',
  'device/runtime.cpp',
  'device/submission_serializer.cpp',
  'device/time_slice_scheduler.cpp',
  'interop/dmabuf/dmabuf_access.cpp',
  'interop/dmabuf/dmabuf_backend.cpp',
  'interop/dmabuf/drm_caps.cpp',
  'interop/gl/copy_route.cpp',
  'interop/gl/gl_backend.cpp',
  'interop/gl/gl_finder.cpp',
  'interop/gl/route.cpp',
  'interop/gl/route_probe.cpp',
  'interop/gl/route_selection.cpp',
  'interop/gl/shared_access.cpp',
  'interop/gl/sharing_route.cpp',
  'interop/gl/textures.cpp',
  'interop/memory_backend.cpp',
  'interop/system/device_access.cpp',
  'interop/system/host_access.cpp',
  'interop/system/shared_uploads.cpp',
  'interop/system/system_backend.cpp',
  'memory/allocation.cpp',
  'memory/buffer_pool.cpp',
  'memory/frame.cpp',
  'memory/keypoint_meta.cpp',
  'memory/memory.cpp',
  'memory/stats.cpp',
  'memory/storage.cpp',
  'program/compiler.cpp',
  'program/compiler_process.cpp',
  'program/program_cache.cpp',
  'program/program_source.cpp',
  'program/program_store.cpp',
  'program/user_code.cpp',
)

vulkan_dep = dependency('vulkan', required: get_option('vulkan'))
if vulkan_dep.found()
  gstcl_sources += files(
    'interop/gl/external_objects.cpp',
    'interop/gl/external_pool.cpp',
    'interop/gl/external_route.cpp',
    'interop/gl/vulkan_device.cpp',
  )
endif

gstcl_public_deps = [gst_dep, gst_base_dep, gst_video_dep, opencl_dep]
gstcl_exports = meson.current_source_dir() / 'exports.map'

gstcl = library(
  'gstcl-1.0',
  gstcl_sources,
  include_directories: root,
  # exports.map lists the public functions, and those that only the plugin calls.
  cpp_args: ['-fvisibility-inlines-hidden', '-fno-semantic-interposition', vulkan_dep.found() ? '-DHAVE_VULKAN' : []],
  dependencies: [gstcl_public_deps, gio_dep, gst_allocators_dep, gst_gl_dep, vulkan_dep],
  # Registered types cannot be unloaded.
  link_args: ['-Wl,--version-script=' + gstcl_exports, '-Wl,-z,nodelete'],
  link_depends: gstcl_exports,
  version: '0.1.0',
  install: true,
)

gstcl_dep = declare_dependency(
  link_with: gstcl,
  include_directories: root,
  dependencies: gstcl_public_deps,
)

compiler_process = executable(
  'gst-cl-compiler',
  'program/compiler_main.cpp',
  dependencies: gstcl_dep,
  install: true,
  install_dir: get_option('libdir') / 'gstcl-1.0',
  install_rpath: '$ORIGIN/..',
)

gir_scanner = find_program('g-ir-scanner', required: get_option('introspection'))
typelib = []
if gir_scanner.found()
  typelib = import('gnome').generate_gir(
    gstcl,
    sources: gstcl_headers,
    namespace: 'GstCL',
    nsversion: '1.0',
    identifier_prefix: ['GstCL', 'Gst'],
    symbol_prefix: ['gst_cl', 'gst'],
    header: 'gst/cl/gstcl.h',
    export_packages: 'gstreamer-cl-1.0',
    includes: ['Gst-1.0', 'GstVideo-1.0'],
    include_directories: root,
    # The scanner cannot parse the SSE headers that OpenCL's would include.
    extra_args: ['--quiet', '-DCL_TARGET_OPENCL_VERSION=120', '-U__SSE__', '-U__SSE2__', '-U__MMX__'],
    fatal_warnings: get_option('werror'),
    install: true,
  )
  meson.add_devenv({'GI_TYPELIB_PATH': meson.current_build_dir()}, method: 'prepend')
endif

install_headers(gstcl_headers, subdir: 'gstreamer-1.0/gst/cl')
import('pkgconfig').generate(
  gstcl,
  filebase: 'gstreamer-cl-1.0',
  name: 'GStreamer OpenCL library',
  description: 'OpenCL contexts and memory for GStreamer',
  subdirs: 'gstreamer-1.0',
  requires: gstcl_public_deps,
)
