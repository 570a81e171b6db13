#include "gst/support/worker.hpp"

namespace gstcl {

Worker::~Worker() {
  if (!thread_) return;
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  g_thread_join(thread_);
}

void Worker::post(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  tasks_.push_back(std::move(task));
  ++unfinished_;
  if (!thread_) {
    const auto entry = [](gpointer self) -> gpointer {
      static_cast<Worker*>(self)->run();
      return nullptr;
    };
    thread_ = g_thread_new("gstcl-worker", entry, this);
  }
  changed_.notify_all();
}

void Worker::drain(size_t left) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return unfinished_ <= left; });
}

void Worker::run() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return stopping_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    auto task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
    task = nullptr;
    lock.lock();
    --unfinished_;
    changed_.notify_all();
  }
}

}  // namespace gstcl
