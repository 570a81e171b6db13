gst_check_dep = dependency(
  'gstreamer-check-1.0',
  version: gst_version,
  include_type: 'system',
  required: get_option('tests'),
)
if not gst_check_dep.found()
  subdir_done()
endif

test_deps = [gstcl_dep, gst_allocators_dep, gst_check_dep, gst_app_dep, gst_gl_dep]
test_support_dep = declare_dependency(
  link_with: static_library(
    'testsupport',
    'reference/color.cpp',
    'reference/denoising.cpp',
    'reference/expected.cpp',
    'reference/lens.cpp',
    'reference/light.cpp',
    'reference/resampling.cpp',
    'reference/scale_space.cpp',
    'reference/spatial.cpp',
    'reference/element_cases.cpp',
    'support/features.cpp',
    'support/noise.cpp',
    'support/picture.cpp',
    'support/pipeline.cpp',
    'support/process.cpp',
    'support/element_harness.cpp',
    dependencies: test_deps,
    # Unoptimized, the references take most of the time of scripts/sanitize.
    override_options: 'optimization=2',
  ),
  dependencies: test_deps,
)

# Debian ships opencv4.pc only with all of OpenCV's modules.
opencv_headers = '/usr/include/opencv4'
opencv_libraries = []
foreach module : ['core', 'imgproc', 'calib3d', 'features2d', 'flann']
  opencv_libraries += cpp.find_library('opencv_' + module, required: get_option('opencv'))
endforeach
has_opencv = opencv_libraries[2].found() and import('fs').is_dir(opencv_headers)
opencv_dep = declare_dependency(
  compile_args: has_opencv ? ['-DHAVE_OPENCV', '-isystem' + opencv_headers] : [],
  dependencies: has_opencv ? opencv_libraries : [],
)

zimg_dep = dependency('zimg', required: false)
if zimg_dep.found()
  zimg_dep = declare_dependency(
    compile_args: '-DHAVE_ZIMG',
    link_with: static_library('zimgreference', 'reference/zimg.cpp', dependencies: [test_deps, zimg_dep]),
  )
endif

layer = shared_library('clfilters-layer', 'layer/layer.cpp', include_directories: root, dependencies: opencl_dep)

if get_option('benchmark')
  subdir('bench')
endif
subdir('check')
subdir('fuzz')
