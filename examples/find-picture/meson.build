find_picture = executable('find-picture', 'main.cpp', 'matching.cpp', dependencies: [gstcl_dep, gst_app_dep])
