bench_sources = files('floor.cpp', 'gl.cpp', 'main.cpp', 'ours.cpp', 'peer_videoconvert.cpp', 'planes.cpp', 'report.cpp', 'streams.cpp', 'workload.cpp')
bench_deps = [test_support_dep, opencv_dep]
bench_args = ['-DKERNELS_DIRECTORY="@0@"'.format(meson.project_source_root() / 'examples/kernels')]

if has_opencv
  bench_sources += files('peer_opencv.cpp')
endif

ffmpeg = [dependency('libavfilter', required: false), dependency('libavutil', required: false)]
if ffmpeg[0].found()
  bench_sources += files('filter_graph.cpp', 'peer_ffmpeg.cpp', 'quality.cpp', 'quality_metrics.cpp')
  bench_deps += ffmpeg
  bench_args += ['-DHAVE_FFMPEG', '-D__STDC_CONSTANT_MACROS']
endif

npp_root = get_option('npp_root')
if import('fs').is_file(npp_root / 'include/npp.h')
  foreach name : ['cudart', 'nppc', 'nppicc', 'nppif', 'nppig']
    bench_deps += cpp.find_library(name, dirs: [npp_root / 'lib64', npp_root / 'lib'])
  endforeach
  bench_sources += files('peer_npp.cpp', 'peer_npp_convert.cpp')
  bench_args += ['-DHAVE_NPP', '-isystem' + npp_root / 'include']
endif

executable('clfilters-bench', bench_sources, cpp_args: bench_args, dependencies: bench_deps)
