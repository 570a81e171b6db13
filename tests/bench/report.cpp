#include "tests/bench/report.hpp"

#include <algorithm>

#include "gst/support/result.hpp"

namespace gstcl::bench {
namespace {

std::string format_number(double value, const char* unit = "x") {
  return std::isnan(value) ? "-" : format_string("%.2f%s", value, unit);
}

}  // namespace

void print_heading(const char* device) {
  g_print("%s; microseconds a frame\n\n", device);
  g_print("| Job | Ours | Peers | Floor | Best peer / ours | Ours / floor | Ours / target |\n");
  g_print("|---|--:|---|--:|--:|--:|--:|\n");
}

void print_row(const Measurement& row, const std::string& remark) {
  g_print("| %-38s | %9.1f | %-26s | %9s | %7s | %7s | %6s |%s\n", row.label.c_str(), row.ours,
          row.peers.c_str(), format_number(row.floor, "").c_str(),
          format_number(row.best_peer / row.ours).c_str(),
          format_number(row.ours / row.floor).c_str(),
          format_number(row.get_target_ratio()).c_str(), remark.c_str());
}

void print_worst(std::vector<Measurement> rows) {
  std::erase_if(rows, [](const Measurement& row) { return std::isnan(row.get_target_ratio()); });
  const size_t total = rows.size();
  std::erase_if(rows, [](const Measurement& row) { return row.get_target_ratio() <= 1; });
  if (total == 0) return;
  g_print("\n%zu of %zu jobs with a peer reach their target.\n", total - rows.size(), total);
  std::ranges::sort(rows, [](const Measurement& a, const Measurement& b) {
    return a.get_target_ratio() > b.get_target_ratio();
  });
  rows.resize(std::min<size_t>(rows.size(), 10));
  for (const Measurement& row : rows)
    g_print("%s misses by %.2fx\n", row.label.c_str(), row.get_target_ratio());
}

std::string format_csv(const std::vector<Measurement>& rows) {
  std::string csv = "job,format,size,ours_us,best_peer_us,floor_us,ours_per_target,peers_us\n";
  for (const Measurement& row : rows) {
    std::string label = row.label;
    std::ranges::replace(label, ' ', ',');
    csv += format_string("%s,%.2f,%.2f,%.2f,%.2f,\"%s\"\n", label.c_str(), row.ours, row.best_peer,
                         row.floor, row.get_target_ratio(), row.peers.c_str());
  }
  return csv;
}

std::string draw_chart(std::vector<Measurement> rows, const char* device) {
  std::erase_if(rows, [](const Measurement& row) { return std::isnan(row.best_peer); });
  constexpr int kLeft = 260;
  constexpr int kTop = 56;
  constexpr int kRow = 24;
  double longest = 2;
  for (const Measurement& row : rows) longest = std::max(longest, row.best_peer / row.ours);
  const auto length = [&](double ratio) { return static_cast<int>(ratio / longest * 340); };
  const int bottom = kTop + kRow * static_cast<int>(rows.size());
  g_autofree char* name = g_markup_escape_text(device, -1);
  std::string svg = format_string(
      "<svg xmlns='http://www.w3.org/2000/svg' width='740' height='%d' font-family='sans-serif' "
      "font-size='13'>\n"
      "<rect width='100%%' height='100%%' fill='white'/>\n"
      "<text x='12' y='24' font-size='15' font-weight='bold'>Times faster than the fastest peer, "
      "on %s</text>\n",
      bottom + 12, name);
  int y = kTop;
  for (const Measurement& row : rows) {
    const double ratio = row.best_peer / row.ours;
    svg += format_string("<text x='%d' y='%d' text-anchor='end'>%s</text>\n", kLeft - 8, y + 14,
                         row.label.c_str());
    svg += format_string("<rect x='%d' y='%d' width='%d' height='18' fill='#2a78b5'/>\n", kLeft, y,
                         length(ratio));
    svg += format_string("<text x='%d' y='%d'>%.1f× (%.0f µs)</text>\n",
                         kLeft + length(std::max(ratio, 1.0)) + 6, y + 14, ratio, row.ours);
    y += kRow;
  }
  const int level = kLeft + length(1);
  return svg + format_string(
                   "<path d='M%d %dV%d' stroke='black' stroke-dasharray='3'/>\n"
                   "<text x='%d' y='%d' text-anchor='middle'>the peer</text>\n</svg>\n",
                   level, kTop - 6, bottom, level, kTop - 10);
}

}  // namespace gstcl::bench
