looks_dep = declare_dependency(
  sources: custom_target(
    output: ['bleach.cube', 'faded.cube', 'teal-orange.cube'],
    command: [find_program('make_looks.py'), '@OUTDIR@'],
    build_by_default: true,
  ),
  compile_args: '-DLOOKS_DIRECTORY="@0@"'.format(meson.current_build_dir()),
)
