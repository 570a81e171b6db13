// The private state of GstCLContext.
#pragma once

#include "gst/cl/device/queue.hpp"
#include "gst/cl/gstclcontext.h"
#include "gst/support/ref.hpp"

namespace gstcl {

class Context {
 public:
  static Result<Ref<GstCLContext>> create(std::shared_ptr<Runtime> runtime);

  Runtime& get_runtime() const { return *runtime_; }
  const std::shared_ptr<Runtime>& get_shared_runtime() const { return runtime_; }
  Queue& get_compute_queue() { return compute_; }
  // Transfers have their own queues so that they overlap with kernels and with each other.
  Queue& get_upload_queue() { return has_transfer_queues() ? upload_ : compute_; }
  Queue& get_download_queue() { return has_transfer_queues() ? download_ : compute_; }

  // Waits until no command uses any memory.
  Status finish();

  // Who chose the context. Elements leave only an automatic one, and only for one that a memory
  // backend needs.
  enum class Origin { kAutomatic, kApplication, kBackend };
  std::atomic<Origin> origin = Origin::kAutomatic;

 private:
  bool has_transfer_queues() const {
    return runtime_->profile.host_memory == HostMemory::kSeparate;
  }

  std::shared_ptr<Runtime> runtime_;
  Queue compute_;
  Queue upload_;
  Queue download_;
};

using ContextRef = Ref<GstCLContext>;

}  // namespace gstcl

struct _GstCLContext {
  GstObject parent;
  gstcl::Context state;
};
