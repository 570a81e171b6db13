// Lets the elements after a `tee` share one upload of each buffer. A tee drops the pool that they
// offer, so their frames arrive in system memory.
//
// Nothing tells when a buffer is rewritten, so an upload holds a reference to its buffer, which
// keeps it unwritable. That reference is dropped as soon as no other reader can get the buffer.
#pragma once

#include <gst/video/video.h>

#include <condition_variable>
#include <functional>
#include <thread>

#include "gst/cl/memory/storage.hpp"

namespace gstcl {

// All functions are thread safe.
class SharedUploads : Immovable {
 public:
  using Uploader = std::function<Result<std::shared_ptr<Storage>>()>;

  static std::shared_ptr<SharedUploads> get_for_context(GstCLContext* context);

  // Counts the elements that upload their input. With fewer than two, nothing is kept.
  void add_readers(int count) { reader_count_ += count; }
  // Calls `upload` unless another reader has done so for `buffer`.
  Result<std::shared_ptr<Storage>> find_or_upload(GstBuffer* buffer, const GstVideoInfo& info,
                                                  const Uploader& upload);

 private:
  struct Entry;

  std::shared_ptr<Entry> take_entry(GstBuffer* buffer, const GstVideoInfo& info);
  void expire_entries(const std::stop_token& stop);

  std::atomic<int> reader_count_ = 0;
  std::mutex mutex_;
  std::condition_variable_any entry_added_;
  std::vector<std::shared_ptr<Entry>> entries_;
  std::jthread expiry_thread_;
};

}  // namespace gstcl
