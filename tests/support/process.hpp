// This process's memory, other programs, and room for their files.
#pragma once

#include <filesystem>
#include <string>

#include "gst/support/ref.hpp"

namespace gstcl::test {

struct Outcome {
  bool succeeded;
  // Standard output, then standard error.
  std::string output;
};

Outcome run_command(const std::string& command);

long get_resident_bytes();

class TemporaryDirectory : Immovable {
 public:
  TemporaryDirectory();
  ~TemporaryDirectory() { std::filesystem::remove_all(path_); }

  const std::filesystem::path& path() const { return path_; }
  // Returns the file's path.
  std::string write(const std::string& name, const std::string& content) const;

 private:
  std::filesystem::path path_;
};

}  // namespace gstcl::test
