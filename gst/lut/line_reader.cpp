#include "gst/lut/line_reader.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "gst/lut/lut.hpp"
#include "gst/support/file.hpp"

namespace gstcl {
namespace {

constexpr size_t kMaxLineBytes = size_t{1} << 20;
// Far beyond any color, and small enough that no sum in a kernel overflows.
constexpr double kMaxMagnitude = 1e20;

bool is_space(char c) { return c == ' ' || c == '\t'; }

}  // namespace

LineReader::LineReader(FILE* file) : file_(file) {
  std::fseek(file, 0, SEEK_END);
  size_ = std::ftell(file);
  std::fseek(file, 0, SEEK_SET);
}

Result<bool> LineReader::read_line() {
  line_.clear();
  int c = getc_unlocked(file_);
  if (c != EOF || line_number_ == 0) ++line_number_;
  if (c == EOF && !std::ferror(file_)) return false;
  for (; c != EOF && c != '\n' && c != '\r'; c = getc_unlocked(file_)) {
    if (c == 0) return error("This is not plain text. Save it as UTF-8");
    if (line_.size() == kMaxLineBytes) return error("The line is longer than 1 MiB");
    line_.push_back(static_cast<char>(c));
  }
  if (c == '\r') {
    if (const int next = getc_unlocked(file_); next != '\n') std::ungetc(next, file_);
  }
  if (std::ferror(file_)) return error("The file cannot be read");
  return true;
}

Result<bool> LineReader::next() {
  words_.clear();
  while (words_.empty() && TRY(read_line())) {
    std::string_view rest = remove_byte_order_mark(line_);
    rest = rest.substr(0, rest.find('#'));
    for (const auto* end = rest.begin(); end != rest.end();) {
      const auto* begin = std::find_if_not(end, rest.end(), is_space);
      end = std::find_if(begin, rest.end(), is_space);
      if (begin != end) words_.emplace_back(begin, end - begin);
    }
  }
  return !words_.empty();
}

std::string LineReader::keyword() const {
  const std::string_view first = words_[0];
  // 3DMESH starts with a digit, while nan and inf must be reported as invalid numbers.
  if (!g_ascii_isalpha(first[0]) && !first.starts_with("3D") && !first.starts_with("3d")) return {};
  std::string upper(first);
  for (char& c : upper) c = g_ascii_toupper(c);
  return upper == "NAN" || upper == "INF" ? "" : upper;
}

Result<float> LineReader::number(size_t word) const {
  std::string_view digits = words_[word];
  if (digits.starts_with('+') && !digits.starts_with("+-")) digits.remove_prefix(1);
  double value = 0;
  const auto [end, failure] = std::from_chars(digits.begin(), digits.end(), value);
  if (failure == std::errc() && end == digits.end() && std::abs(value) <= kMaxMagnitude) {
    return static_cast<float>(value);
  }
  if (digits.find(',') != std::string_view::npos) {
    return error(quote_word(word) +
                 " has a comma. Write decimal points, and spaces between numbers");
  }
  return error(quote_word(word) + " is not a finite number");
}

Result<int> LineReader::integer(size_t word, int min, int max) const {
  const float value = TRY(number(word));
  if (value == std::floor(value) && value >= static_cast<float>(min) &&
      value <= static_cast<float>(max)) {
    return static_cast<int>(value);
  }
  return error(
      format_string("%s is not a whole number from %d to %d", quote_word(word).c_str(), min, max));
}

Status LineReader::expect_numbers(size_t first, size_t count) const {
  if (words_.size() == first + count) return {};
  // An invalid number is a more specific error than a wrong count.
  for (size_t word = first; word < words_.size(); ++word) TRY(number(word));
  return error(
      format_string("The line needs %zu numbers, but has %zu", count, words_.size() - first));
}

size_t LineReader::get_max_remaining_rows() const {
  return (size_ - std::ftell(file_) + 1) / std::string_view("0 0 0\n").size();
}

Error LineReader::error(const std::string& cause) const {
  return lut_error(format_string("%d: %s.", line_number_, cause.c_str()));
}

std::string LineReader::quote_word(size_t word) const {
  const std::string_view shown = words_[word].substr(0, 40);
  g_autofree char* valid = g_utf8_make_valid(shown.data(), static_cast<gssize>(shown.size()));
  return format_string("'%s'", valid);
}

}  // namespace gstcl
