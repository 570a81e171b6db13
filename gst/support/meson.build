support_sources = files('log.cpp', 'opencl.cpp', 'worker.cpp')
