subdir('support')
subdir('cl')
subdir('color')
subdir('base')
subdir('lut')
subdir('elements')

# Tools and tests also link this, to see the passes that the elements configure.
elements_library = static_library(
  'elements',
  base_sources,
  color_sources,
  element_sources,
  dependencies: [gstcl_dep, gst_gl_dep],
  link_with: lut_library,
  gnu_symbol_visibility: 'inlineshidden',
)
elements_dep = declare_dependency(
  sources: kernel_resources,
  link_with: elements_library,
  dependencies: [gstcl_dep, gio_dep],
)

plugin = library(
  'gstclfilters',
  'elements/plugin.cpp',
  cpp_args: '-DCLFILTERS_VERSION="@0@"'.format(meson.project_version()),
  dependencies: elements_dep,
  gnu_symbol_visibility: 'inlineshidden',
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'elements/exports.map',
  link_depends: compiler_process,
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
)

plugin_dir = meson.current_build_dir()
meson.add_devenv({'GST_PLUGIN_PATH': plugin_dir}, method: 'prepend')
