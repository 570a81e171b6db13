kit_sources = files(
  'frame_launch.cpp',
  'launch.cpp',
  'plan.cpp',
  'properties.cpp',
  'scratch.cpp',
  '../cl/program/program_source.cpp',
  '../color/color_space.cpp',
)
