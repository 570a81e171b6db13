element_sources = files(
  'bilateral.cpp',
  'colour_space.cpp',
  'convert.cpp',
  'fedresize.cpp',
  'frame_launch.cpp',
  'grader.cpp',
  'lut.cpp',
  'plugin.cpp',
  'pyramid_steps.cpp',
  'pyrdown.cpp',
)
