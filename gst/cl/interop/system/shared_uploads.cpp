#include "gst/cl/interop/system/shared_uploads.hpp"

#include <algorithm>
#include <map>

namespace gstcl {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kPollInterval{2};
// Something other than a reader, such as an appsink, can hold a buffer indefinitely.
constexpr std::chrono::seconds kMaxAge{2};

}  // namespace

struct SharedUploads::Entry {
  Ref<GstBuffer> buffer;
  GstVideoInfo info;
  int remaining_reader_count;
  Clock::time_point expiry_time = Clock::now() + kMaxAge;
  // Held during the upload.
  std::mutex mutex;
  std::shared_ptr<Storage> storage;
};

std::shared_ptr<SharedUploads> SharedUploads::get_for_context(GstCLContext* context) {
  static std::mutex mutex;
  static std::map<GstCLContext*, std::weak_ptr<SharedUploads>> instances;
  const std::lock_guard lock(mutex);
  std::erase_if(instances, [](const auto& instance) { return instance.second.expired(); });
  auto instance = instances[context].lock();
  if (!instance) instances[context] = instance = std::make_shared<SharedUploads>();
  return instance;
}

Result<std::shared_ptr<Storage>> SharedUploads::find_or_upload(GstBuffer* buffer,
                                                               const GstVideoInfo& info,
                                                               const Uploader& upload) {
  const std::shared_ptr entry = reader_count_ > 1 ? take_entry(buffer, info) : nullptr;
  if (!entry) return upload();
  const std::lock_guard lock(entry->mutex);
  if (!entry->storage) entry->storage = TRY(upload());
  return entry->storage;
}

std::shared_ptr<SharedUploads::Entry> SharedUploads::take_entry(GstBuffer* buffer,
                                                                const GstVideoInfo& info) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find_if(entries_, [&](const auto& entry) {
    return entry->buffer.get() == buffer && gst_video_info_is_equal(&entry->info, &info);
  });
  if (found != entries_.end()) {
    std::shared_ptr entry = *found;
    if (--entry->remaining_reader_count <= 0) entries_.erase(found);
    return entry;
  }
  if (gst_buffer_is_writable(buffer)) return nullptr;
  if (!expiry_thread_.joinable()) {
    expiry_thread_ = std::jthread([this](const std::stop_token& stop) { expire_entries(stop); });
  }
  entry_added_.notify_one();
  return entries_.emplace_back(std::make_shared<Entry>(share(buffer), info, reader_count_ - 1));
}

void SharedUploads::expire_entries(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (entry_added_.wait(lock, stop, [&] { return !entries_.empty(); }) &&
         !stop.stop_requested()) {
    std::vector<std::shared_ptr<Entry>> expired;
    std::erase_if(entries_, [&](const auto& entry) {
      if (GST_MINI_OBJECT_REFCOUNT_VALUE(entry->buffer.get()) > 1 &&
          Clock::now() < entry->expiry_time)
        return false;
      expired.push_back(entry);
      return true;
    });
    // Releasing a buffer runs upstream's code.
    lock.unlock();
    expired.clear();
    std::this_thread::sleep_for(kPollInterval);
    lock.lock();
  }
}

}  // namespace gstcl
