install_subdir('kernels', install_dir: get_option('datadir') / meson.project_name())

if get_option('examples').disabled()
  subdir_done()
endif

subdir('looks')

subdir('camera-preview')
subdir('demo')
subdir('find-picture')
subdir('own-context')
