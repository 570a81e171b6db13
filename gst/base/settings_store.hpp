// Carries an element's settings from the application's threads to a frame boundary.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "gst/base/operation.hpp"
#include "gst/support/worker.hpp"

namespace gstcl {

// All functions are thread safe.
class SettingsStore {
 public:
  // The stream that the settings apply to.
  class Stream : Immovable {
   public:
    virtual ~Stream() = default;
    virtual bool is_running() const = 0;
    // Does the slow work for new settings before they reach a frame.
    virtual Status prepare_settings(const Operation& operation) const = 0;
    virtual void post_warning(const Error& warning) const = 0;
  };

  SettingsStore(const OperationRef& defaults, const Stream& stream)
      : stream_(stream), pending_(defaults), committed_(defaults) {}

  // An invalid value must not end a running stream, so it only causes a warning. Before that there
  // are no settings to fall back on, so commit() fails until a valid value replaces it.
  //
  // While the stream runs, this returns once the new settings can run without delaying a frame.
  // A property that `is_asynchronous` is queued instead, and so is any write that follows it.
  void set_property(const Property<Operation>& property, const GValue* value);
  // Changes what the stream itself determines.
  void update_pending(const std::function<void(Operation&)>& apply);
  // Waits for the queued writes.
  void finish_writes() { worker_.drain(); }

  // The settings that were set last, including the queued writes.
  OperationRef get_requested() const;
  // The settings that are ready for the next frame.
  OperationRef get_pending() const;
  // Makes those the settings of the next frames.
  Status commit();
  OperationRef get_committed() const;

 private:
  using Applier = std::function<void(Operation&)>;
  struct Write {
    const Property<Operation>* property;
    Property<Operation>::Change change;
  };

  void run_queued_writes();
  // Returns false if the write is rejected.
  bool run_write(const Write& write);
  Status apply_write(const Write& write);
  Result<Applier> validate_change(const Applier& apply, const Operation& current);

  const Stream& stream_;
  mutable std::mutex mutex_;
  OperationRef pending_;
  OperationRef committed_;
  std::optional<Error> error_;
  std::atomic<bool> needs_commit_ = false;
  std::deque<Write> queued_writes_;
  // The last change, if it conflicted with another property. The next change may resolve that.
  Applier conflicting_change_;
  Worker worker_;
};

}  // namespace gstcl
