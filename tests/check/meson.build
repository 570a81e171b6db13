suites = [
  'bilateral',
  'chains',
  'check_command',
  'clips',
  'context',
  'convert',
  'convolve',
  'denoise',
  'dmabuf',
  'drivers',
  'faults',
  'fedresize',
  'frames',
  'geometry',
  'gl',
  'kernel',
  'kernel_examples',
  'limits',
  'lut',
  'lut_files',
  'memory',
  'negotiation',
  'pipelines',
  'pyramid',
  'pyrdown',
  'pyrup',
  'scale',
  'scale_geometry',
  'sift',
  'simulator',
  'soak',
  'stalls',
  'stress',
  'tonemap',
]
if has_opencv
  suites += 'sift_quality'
endif

ocio_dep = dependency('OpenColorIO', required: false)

check_sources = ['check.cpp', 'runner.cpp', 'docs.cpp', 'examples.cpp']
foreach suite : suites
  check_sources += suite + '.cpp'
endforeach
if get_option('b_sanitize') == 'thread'
  check_sources += '../sanitizers/glib_order.cpp'
endif
check = executable('clfilters-check', check_sources, cpp_args: ocio_dep.found() ? '-DHAVE_OCIO' : [],
  link_with: [lut_library, layer],
  dependencies: [test_support_dep, gio_dep, lut_deps, ocio_dep, opencv_dep, zimg_dep, dependency('gstreamer-controller-1.0')])

test_env = {
  # Headless, on Mesa's software renderer where there is no GPU.
  'GST_GL_PLATFORM': 'egl',
  'GST_GL_WINDOW': 'egl-device',
  'GST_GL_API': 'gles2',
  'G_DEBUG': 'fatal-criticals',
  # It fails a test that leaves a GStreamer object alive.
  'GST_TRACERS': 'leaks',
  'GST_PLUGIN_PATH': plugin_dir,
  'GI_TYPELIB_PATH': plugin_dir / 'cl',
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  'CLFILTERS_CHECK_COMMAND': gst_cl_check.full_path(),
  'CLFILTERS_EXAMPLES': meson.project_build_root() / 'examples',
  'CLFILTERS_LIBRARY': gstcl.full_path(),
  'CLFILTERS_SOURCE': meson.project_source_root(),
  'CLFILTERS_TEST_DATA': meson.project_source_root() / '../shared/data',
}

# These measure or cap memory, or spend their time in kernels and drivers, which sanitizers do not see.
# In `clips`, x265enc leaks a string of HDR metadata, behind frames that no suppression can match.
unsanitized = ['bilateral', 'check_command', 'clips', 'convert', 'denoise', 'kernel_examples', 'limits', 'pyrdown', 'pyrup', 'scale', 'sift_quality', 'simulator', 'soak', 'tonemap']
pixel_suites = ['bilateral', 'convert', 'convolve', 'denoise', 'fedresize', 'kernel_examples', 'lut', 'pyramid', 'pyrdown', 'pyrup', 'scale', 'sift', 'tonemap']
# These start first, so that no core is idle at the end.
slow = ['convert', 'convolve', 'faults', 'pipelines', 'simulator', 'stalls']
# Freed blocks that an allocator keeps for a thread would count as a leak.
exact_heap = {'GLIBC_TUNABLES': 'glibc.malloc.tcache_count=0:glibc.malloc.arena_max=1', 'G_SLICE': 'always-malloc'}
# This halves PoCL's compile time, for suites that use most of their kernels only once.
uncached = {'GST_CL_PROGRAM_CACHE': 'off'}
foreach suite : suites
  test(
    suite,
    check,
    args: suite,
    env: test_env + (suite == 'soak' ? exact_heap : {}) + (suite in pixel_suites + ['chains', 'clips', 'frames', 'scale_geometry'] ? uncached : {}),
    depends: [plugin, gst_cl_check],
    protocol: 'tap',
    suite: suite in unsanitized ? [] : 'sanitized',
    priority: suite in slow ? 1 : 0,
    timeout: 0,
  )
endforeach

xvfb = find_program('xvfb-run', required: get_option('tests'))
glx_env = test_env + {'GST_GL_PLATFORM': 'glx', 'GST_GL_WINDOW': 'x11', 'GST_GL_API': 'opengl3'}
x11_suites = get_option('examples').disabled() ? ['docs', 'gl'] : ['docs', 'examples', 'gl']
# By default a server resets when its last client leaves, and drops one that connects meanwhile.
server_args = '--server-args=-screen 0 1280x1024x24 -noreset'
display = 100
foreach suite : xvfb.found() ? x11_suites : []
  # Two servers that start at once must not search from the same number.
  display += 100
  test(
    suite + '-x11',
    xvfb,
    args: ['--server-num=@0@'.format(display), '--auto-servernum', server_args, check, suite],
    env: glx_env + (suite == 'docs' ? uncached : {}),
    priority: suite == 'docs' ? 1 : 0,
    depends: [plugin, typelib],
    protocol: 'tap',
    timeout: 0,
  )
endforeach

# This halves PoCL's compile time for most kernels, but multiplies it for the largest.
unoptimized = {'POCL_EXTRA_BUILD_FLAGS': '-cl-opt-disable'}
# The kernels have a second schedule, which a machine without a GPU would never run.
foreach suite : pixel_suites
  test(
    suite + '-gpu-schedule',
    check,
    args: suite,
    env: test_env + uncached + {'GST_CL_SCHEDULE': 'gpu'} + (suite in ['bilateral', 'convert', 'denoise', 'kernel_examples', 'lut', 'scale', 'tonemap'] ? {} : unoptimized),
    depends: plugin,
    protocol: 'tap',
    priority: 1,
    timeout: 0,
  )
endforeach
