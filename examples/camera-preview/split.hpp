// Shows the unfiltered frame on the left of the filtered one.
#pragma once

#include <gst/gst.h>

#include <atomic>

// Copies part of one texture into the other, so unlike a mixer it adds no frame of latency.
class Split {
 public:
  // There must be no queue between the two pads.
  Split(GstPad* before, GstPad* after);
  ~Split() { gst_clear_buffer(&original_); }

  // The fraction of the width that stays unfiltered.
  std::atomic<double> position = 0.5;

 private:
  void restore_left_part(GstBuffer* filtered) const;

  GstBuffer* original_ = nullptr;
};
