camera_preview = executable(
  'camera-preview',
  'main.cpp',
  'source.cpp',
  'split.cpp',
  'title.cpp',
  dependencies: [gst_gl_dep, gst_video_dep, looks_dep, dependency('x11')],
)
