color_sources = files(
  'color_space.cpp',
  'colorimetry.cpp',
  'light_conversion.cpp',
)
