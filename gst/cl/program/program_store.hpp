// Builds each variant of a kernel once for each OpenCL context, on threads of its own.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "gst/cl/program/compiler.hpp"
#include "gst/cl/program/program_source.hpp"
#include "gst/cl/program/user_code.hpp"

namespace gstcl {

// The fields are as in BuildRequest.
struct KernelVariant {
  std::string get_text() const {
    return user_code ? user_code->append_to(source->get_text(), options) : source->get_text();
  }
  bool is_obsolete() const { return user_code && user_code->is_obsolete; }

  const ProgramSource* source;
  // Null unless the kernel calls a user's function.
  std::shared_ptr<const UserCode> user_code;
  std::string options;
  std::array<size_t, 2> group_size;
  std::vector<size_t> argument_sizes;
};

class Program {
 public:
  explicit Program(KernelVariant variant) : variant(std::move(variant)) {}

  bool is_ready() const { return state_ == State::kReady; }
  bool has_failed() const { return state_ == State::kFailed; }
  // Valid once the program is ready or has failed.
  const Result<cl::Program>& get_result() const { return result_; }
  // Valid once the program is ready.
  size_t get_max_group_size() const { return max_group_size_; }

  const KernelVariant variant;

 private:
  friend class ProgramStore;
  enum class State { kUnbuilt, kBuilding, kReady, kFailed };

  std::atomic<State> state_ = State::kUnbuilt;
  Result<cl::Program> result_;
  size_t max_group_size_ = 0;
};

using ProgramRef = std::shared_ptr<Program>;

// All functions are thread safe. A program that nobody refers to is kept only if it is ready and
// not obsolete: a request for it is dropped, and a failed one is built again by its next user.
class ProgramStore : Immovable {
 public:
  enum class Priority {
    kUrgent,
    // Starts after a delay, which short runs and moving sliders never reach, and one at a time.
    kBackground
  };

  explicit ProgramStore(const Runtime& runtime) : runtime_(runtime) {}

  ProgramRef find_program(const KernelVariant& variant);
  void request_build(const ProgramRef& program, Priority priority);
  // Requests `program` urgently, and returns once it is ready or has failed.
  void wait_for_build(const ProgramRef& program);

 private:
  using Clock = std::chrono::steady_clock;
  struct Request {
    std::weak_ptr<Program> program;
    Priority priority;
    Clock::time_point start_time;
  };

  void remove_obsolete_programs();
  void serve_requests(const std::stop_token& stop);
  Result<cl::Program> build_program(Program& program, const std::stop_token& stop) const;
  Result<cl::Program> load_or_compile(const KernelVariant& variant,
                                      const std::stop_token& stop) const;

  const Runtime& runtime_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<std::tuple<const ProgramSource*, const UserCode*, std::string>, std::weak_ptr<Program>>
      programs_;
  std::vector<ProgramRef> ready_programs_;
  std::vector<Request> requests_;
  bool is_building_in_background_ = false;
  // Last, so that the threads stop before the other members are destroyed.
  std::vector<std::jthread> threads_;
};

// Created on first use, and destroyed with `runtime`.
ProgramStore& get_program_store(Runtime& runtime);

}  // namespace gstcl
