// A user's process_pixel() function, and the parameters that it declares.
#pragma once

#include <gst/gst.h>

#include <map>
#include <memory>
#include <vector>

#include "gst/cl/program/user_code.hpp"
#include "gst/support/ref.hpp"

namespace gstcl {

class PixelFunction : Immovable {
 public:
  using Pointer = std::shared_ptr<const PixelFunction>;

  static Result<Pointer> load_file(const std::string& path);
  // `display_name` stands for the text in messages.
  static Result<Pointer> parse_text(std::string_view text, const std::string& display_name);

  ~PixelFunction() { code_->is_obsolete = true; }

  std::shared_ptr<const UserCode> get_code() const { return code_; }
  bool declares_parameter(const char* name) const { return defaults_.contains(name); }
  // The kernel's array of parameters: the fields of `values`, which can be null, else the defaults.
  Result<std::vector<float>> bind_parameters(const GstStructure* values) const;

 private:
  Status find_declarations();

  const std::shared_ptr<UserCode> code_ = std::make_shared<UserCode>();
  // In the order of the kernel's array.
  std::map<std::string, std::optional<float>> defaults_;
};

}  // namespace gstcl
