// The benchmark's measurements as a table, a ranking and a chart.
#pragma once

#include <cmath>
#include <string>
#include <vector>

namespace gstcl::bench {

// In microseconds a frame; NaN where there is none.
struct Measurement {
  std::string label;
  double ours = NAN;
  std::string peers;
  double best_peer = NAN;
  double floor = NAN;
  // The target time is the larger of best_peer / speedup_target and floor * floor_target.
  double speedup_target = 2;
  double floor_target = 1.15;

  // Above 1 for a miss. Without a peer there is no target.
  double get_target_ratio() const {
    return std::isnan(best_peer)
               ? NAN
               : ours / std::fmax(best_peer / speedup_target, floor * floor_target);
  }
};

void print_heading(const char* device);
void print_row(const Measurement& row, const std::string& remark);
void print_worst(std::vector<Measurement> rows);
// Every row with all its times, as CSV.
std::string format_csv(const std::vector<Measurement>& rows);
// An SVG picture with a bar for each row that has a peer.
std::string draw_chart(std::vector<Measurement> rows, const char* device);

}  // namespace gstcl::bench
