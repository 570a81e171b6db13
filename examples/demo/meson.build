demo = executable('demo', 'demo.cpp', 'scene.cpp', dependencies: [gst_app_dep, gst_video_dep, looks_dep])
