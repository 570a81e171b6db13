// .cube files, in Adobe's dialect and in DaVinci Resolve's.
#include "gst/lut/identity.hpp"
#include "gst/lut/line_reader.hpp"
#include "gst/lut/lut_file.hpp"

namespace gstcl {
namespace {

// Video range, as Resolve defines it, in 10-bit codes.
constexpr float kVideoBlack = 64.0F / 1023;
constexpr float kVideoSpan = (940.0F - 64) / 1023;

constexpr double kIdentityTolerance = 1e-4;

size_t cubed(size_t size) { return size * size * size; }

class CubeReader {
 public:
  explicit CubeReader(FILE* file) : lines_(file) {}

  Result<Lut> read() {
    while (TRY(lines_.next())) {
      const std::string keyword = lines_.keyword();
      TRY(keyword.empty() ? read_row() : read_keyword(keyword));
    }
    if (get_expected_row_count() == 0)
      return lines_.error("The file has no LUT_1D_SIZE or LUT_3D_SIZE");
    if (row_count_ < get_expected_row_count()) {
      return lines_.error(format_string("The file ends after %zu of its %zu rows", row_count_,
                                        get_expected_row_count()));
    }
    TRY(apply_ranges());
    return simplify_identity(std::move(lut_), kIdentityTolerance);
  }

 private:
  using Bound = std::array<float, 3>;

  size_t get_expected_row_count() const { return lut_.curves.size + cubed(lut_.cube.size); }

  Status read_keyword(const std::string& keyword) {
    if (keyword == "TITLE") return {};
    if (keyword == "LUT_1D_SIZE") return read_size(lut_.curves, kMaxCurveSize);
    if (keyword == "LUT_3D_SIZE") return read_size(lut_.cube, kMaxCubeSize);
    if (keyword == "DOMAIN_MIN") return read_bound(domain_min_);
    if (keyword == "DOMAIN_MAX") return read_bound(domain_max_);
    if (keyword == "LUT_1D_INPUT_RANGE") return read_range(lut_.curves);
    if (keyword == "LUT_3D_INPUT_RANGE") return read_range(lut_.cube);
    if (keyword == "LUT_IN_VIDEO_RANGE") {
      has_video_range_input_ = true;
    } else if (keyword == "LUT_OUT_VIDEO_RANGE") {
      constexpr float kGain = 1 / kVideoSpan;
      constexpr float kOffset = -kVideoBlack / kVideoSpan;
      lut_.matrix = {{{kGain, 0, 0, kOffset}, {0, kGain, 0, kOffset}, {0, 0, kGain, kOffset}}};
    } else {
      return skip_unknown_keyword(keyword);
    }
    return {};
  }

  // Camera makers add keywords of their own, such as BMD_TITLE, to the header.
  Status skip_unknown_keyword(const std::string& keyword) {
    const std::string cause = lines_.quote_word(0) + " is not a .cube keyword";
    if (row_count_ > 0) return lines_.error(cause + ". Start a comment with #");
    if (keyword.starts_with("LUT") && keyword.contains("SIZE")) {
      return lines_.error(cause + ". Write LUT_1D_SIZE or LUT_3D_SIZE, a space and the size");
    }
    g_log("gstcl-lut", G_LOG_LEVEL_DEBUG, "Skipping line %s", lines_.error(cause).message.c_str());
    return {};
  }

  Status read_size(Lut::Table& table, int max) {
    if (table.size > 0 || row_count_ > 0)
      return lines_.error("A size must be given once, before the rows");
    TRY(lines_.expect_numbers(1, 1));
    table.size = TRY(lines_.integer(1, 2, max));
    if (get_expected_row_count() <= lines_.get_max_remaining_rows()) return {};
    return lines_.error(format_string("The file is too short for the %zu rows of this size",
                                      get_expected_row_count()));
  }

  Status read_bound(std::optional<Bound>& bound) {
    TRY(lines_.expect_numbers(1, 3));
    bound = {TRY(lines_.number(1)), TRY(lines_.number(2)), TRY(lines_.number(3))};
    return domain_min_ && domain_max_ ? check_order(*domain_min_, *domain_max_) : Status();
  }

  Status read_range(Lut::Table& table) {
    TRY(lines_.expect_numbers(1, 2));
    table.min.fill(TRY(lines_.number(1)));
    table.max.fill(TRY(lines_.number(2)));
    return check_order(table.min, table.max);
  }

  Status check_order(const Bound& min, const Bound& max) const {
    for (size_t c = 0; c < 3; ++c) {
      if (!(max.at(c) - min.at(c) > 1e-9F))
        return lines_.error("The input's maximum must be above its minimum");
    }
    return {};
  }

  Status read_row() {
    if (get_expected_row_count() == 0)
      return lines_.error("Rows must follow a LUT_1D_SIZE or LUT_3D_SIZE");
    if (row_count_ == get_expected_row_count()) {
      return lines_.error(
          format_string("The file has more than the %zu rows of its size", row_count_));
    }
    TRY(lines_.expect_numbers(0, 3));
    Lut::Table& table =
        row_count_++ < static_cast<size_t>(lut_.curves.size) ? lut_.curves : lut_.cube;
    table.entries.push_back({TRY(lines_.number(0)), TRY(lines_.number(1)), TRY(lines_.number(2))});
    return {};
  }

  Status apply_ranges() {
    Lut::Table& first = lut_.curves.size > 0 ? lut_.curves : lut_.cube;
    first.min = domain_min_.value_or(first.min);
    first.max = domain_max_.value_or(first.max);
    TRY(check_order(first.min, first.max));
    for (size_t c = 0; has_video_range_input_ && c < 3; ++c) {
      first.min.at(c) = (first.min.at(c) - kVideoBlack) / kVideoSpan;
      first.max.at(c) = (first.max.at(c) - kVideoBlack) / kVideoSpan;
    }
    return check_order(first.min, first.max);
  }

  LineReader lines_;
  Lut lut_;
  size_t row_count_ = 0;
  std::optional<Bound> domain_min_;
  std::optional<Bound> domain_max_;
  bool has_video_range_input_ = false;
};

}  // namespace

Result<Lut> read_cube(FILE* file) { return CubeReader(file).read(); }

}  // namespace gstcl
