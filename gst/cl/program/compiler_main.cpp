// gst-cl-compiler, the helper process of compiler_process.hpp.
#include <cstdlib>

#include "gst/cl/program/compiler_process.hpp"

// The driver's exit handlers would only delay the parent.
int main() { std::_Exit(gstcl::serve_build_request()); }
