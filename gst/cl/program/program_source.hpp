// The source of a kernel that is embedded in the plugin.
#pragma once

#include <mutex>
#include <string>

namespace gstcl {

// Programs are identified by the address of their source, so keep it in a static.
class ProgramSource {
 public:
  // `path` is relative to kernels/, without ".cl". Its last part names the kernel function.
  explicit ProgramSource(const char* path);

  const char* get_kernel_name() const { return kernel_name_; }
  // With its includes expanded, since drivers can include only from disk.
  const std::string& get_text() const;

 private:
  const char* const path_;
  const char* const kernel_name_;
  mutable std::once_flag text_loaded_;
  mutable std::string text_;
};

}  // namespace gstcl
