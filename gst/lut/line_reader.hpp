// Splits a text file into lines of words, without comments and blank lines.
#pragma once

#include <cstdio>
#include <string_view>
#include <vector>

#include "gst/support/result.hpp"

namespace gstcl {

class LineReader {
 public:
  explicit LineReader(FILE* file);

  // False at the end of the file.
  Result<bool> next();
  const std::vector<std::string_view>& words() const { return words_; }

  // The first word in upper case, or an empty string if the line holds numbers.
  std::string keyword() const;
  // Finite, and the same in every locale.
  Result<float> number(size_t word) const;
  Result<int> integer(size_t word, int min, int max) const;
  // Fails unless the line has `count` words from `first` on.
  Status expect_numbers(size_t first, size_t count) const;

  // An upper bound on the rows of three numbers in the rest of the file.
  size_t get_max_remaining_rows() const;
  Error error(const std::string& cause) const;
  std::string quote_word(size_t word) const;

 private:
  Result<bool> read_line();

  FILE* file_;
  long size_ = 0;
  int line_number_ = 0;
  std::string line_;
  std::vector<std::string_view> words_;
};

}  // namespace gstcl
