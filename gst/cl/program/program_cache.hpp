// Compiled programs on disk, in the user's cache directory. Any error counts as a cache miss.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gstcl {

using ProgramBinary = std::vector<unsigned char>;

// `identity` is everything that a binary depends on.
std::string make_cache_key(const std::string& identity);
std::optional<ProgramBinary> load_cached_program(const std::string& key);
void store_cached_program(const std::string& key, const ProgramBinary& binary);

}  // namespace gstcl
