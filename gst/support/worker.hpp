// A thread that runs tasks in order. It starts with the first task.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

#include "gst/support/ref.hpp"

namespace gstcl {

class Worker : Immovable {
 public:
  // Runs the remaining tasks first.
  ~Worker();

  void post(std::function<void()> task);
  // Returns once all but `left` tasks have run and been destroyed.
  void drain(size_t left = 0);

 private:
  void run();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  size_t unfinished_ = 0;
  bool stopping_ = false;
  GThread* thread_ = nullptr;
};

}  // namespace gstcl
