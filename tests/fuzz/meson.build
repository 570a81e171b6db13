# Only Clang has libFuzzer. Other compilers still check that the target builds.
fuzz_flags = ['-fsanitize=fuzzer,address,undefined', '-fno-sanitize-recover=all']

if not get_option('fuzzers')
  static_library(
    'lut_fuzzer',
    'lut_fuzzer.cpp',
    cpp_args: '-DREADER=read_cube',
    include_directories: root,
    dependencies: lut_deps,
  )
  subdir_done()
endif

foreach name, reader : {'cube': 'read_cube', '3dl': 'read_3dl', 'png': 'read_any_png'}
  executable(
    'fuzz-' + name,
    'lut_fuzzer.cpp',
    lut_sources,
    cpp_args: ['-DREADER=' + reader, fuzz_flags],
    link_args: fuzz_flags,
    include_directories: root,
    dependencies: lut_deps,
  )
endforeach
