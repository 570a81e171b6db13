own_context = executable('own-context', 'own-context.c', dependencies: [gstcl_dep, gst_app_dep])
