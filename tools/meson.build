gst_cl_check = executable(
  'gst-cl-check',
  'check/device_check.cpp',
  'check/main.cpp',
  'check/picture.cpp',
  'check/pipeline.cpp',
  dependencies: [gstcl_dep, gst_app_dep],
  install: true,
  install_rpath: get_option('prefix') == '/usr' ? '' : get_option('prefix') / get_option('libdir'),
)

# For scripts/check-spills.
executable('list-kernels', 'list_kernels.cpp', dependencies: elements_dep, build_by_default: false)
