lut_sources = files(
  '../support/file.cpp',
  '3dl_reader.cpp',
  'cube_reader.cpp',
  'identity.cpp',
  'line_reader.cpp',
  'lut.cpp',
  'lut_file.cpp',
  'png_layout.cpp',
  'png_reader.cpp',
)
lut_deps = [gst_dep, dependency('spng')]

lut_library = static_library(
  'lut',
  lut_sources,
  include_directories: root,
  dependencies: lut_deps,
  gnu_symbol_visibility: 'inlineshidden',
)
