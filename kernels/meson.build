kernel_resources = import('gnome').compile_resources(
  'kernel_resources',
  'kernels.gresource.xml',
  c_name: 'clfilters',
  extra_args: '--internal',
)
