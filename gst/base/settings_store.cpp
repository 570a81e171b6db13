#include "gst/base/settings_store.hpp"

#include <algorithm>
#include <ranges>

#include "gst/support/bus.hpp"

namespace gstcl {
namespace {

OperationRef apply_to_copy(const std::function<void(Operation&)>& apply,
                           const Operation& original) {
  const std::shared_ptr copy = original.clone();
  apply(*copy);
  return copy;
}

}  // namespace

void SettingsStore::set_property(const Property<Operation>& property, const GValue* value) {
  Write write{&property, property.parse(value, *get_requested())};
  const bool is_asynchronous =
      property.is_asynchronous && !write.change.error && stream_.is_running();
  std::unique_lock lock(mutex_);
  if (is_asynchronous || !queued_writes_.empty()) {
    queued_writes_.push_back(std::move(write));
    return worker_.post([this] { run_queued_writes(); });
  }
  lock.unlock();
  run_write(write);
}

void SettingsStore::update_pending(const Applier& apply) {
  const std::lock_guard lock(mutex_);
  pending_ = apply_to_copy(apply, *pending_);
  needs_commit_ = true;
}

// Of consecutive asynchronous writes, only the last valid one needs to be prepared.
void SettingsStore::run_queued_writes() {
  std::vector<Write> writes;
  std::unique_lock lock(mutex_);
  for (const Write& write : queued_writes_) {
    if (!writes.empty() &&
        (!write.property->is_asynchronous || write.property != writes[0].property))
      break;
    writes.push_back(write);
  }
  lock.unlock();
  for (const Write& write : writes | std::views::reverse) {
    if (run_write(write)) break;
  }
  lock.lock();
  queued_writes_.erase(queued_writes_.begin(), queued_writes_.begin() + std::ssize(writes));
}

bool SettingsStore::run_write(const Write& write) {
  const Status status = apply_write(write);
  if (status) return true;
  Error warning = status.error();
  warning.message += warning.message.contains('\n') ? '\n' : ' ';
  warning.message += "The previous setting stays in effect.";
  stream_.post_warning(warning);
  return false;
}

Status SettingsStore::apply_write(const Write& write) {
  const bool is_running = stream_.is_running();
  if (is_running && write.change.error) return *write.change.error;
  const OperationRef before = get_pending();
  const Applier apply =
      is_running ? TRY(validate_change(write.change.apply, *before)) : write.change.apply;
  OperationRef after = apply_to_copy(apply, *before);
  // The streaming thread meets any error of the device too, and reports it.
  if (const Status status = is_running ? stream_.prepare_settings(*after) : Status();
      !status && is_settings_error(status.error())) {
    return status;
  }
  const std::lock_guard lock(mutex_);
  // Another thread may have set a property meanwhile.
  pending_ = pending_ == before ? std::move(after) : apply_to_copy(apply, *pending_);
  if (write.property->is_choice) error_ = write.change.error;
  needs_commit_ = true;
  return {};
}

// Two properties that are only valid together can thus be set in either order.
Result<SettingsStore::Applier> SettingsStore::validate_change(const Applier& apply,
                                                              const Operation& current) {
  const std::lock_guard lock(mutex_);
  if (const Applier earlier = std::exchange(conflicting_change_, nullptr)) {
    Applier apply_both = [=](Operation& operation) {
      earlier(operation);
      apply(operation);
    };
    if (apply_to_copy(apply_both, current)->validate()) return apply_both;
  }
  const Status status = apply_to_copy(apply, current)->validate();
  if (status) return apply;
  conflicting_change_ = apply;
  return status.error();
}

OperationRef SettingsStore::get_requested() const {
  const std::lock_guard lock(mutex_);
  OperationRef requested = pending_;
  for (const Write& write : queued_writes_)
    requested = apply_to_copy(write.change.apply, *requested);
  return requested;
}

OperationRef SettingsStore::get_pending() const {
  const std::lock_guard lock(mutex_);
  return pending_;
}

Status SettingsStore::commit() {
  if (!needs_commit_) return {};
  const std::lock_guard lock(mutex_);
  if (error_) return *error_;
  TRY(pending_->validate());
  committed_ = pending_;
  needs_commit_ = false;
  return {};
}

OperationRef SettingsStore::get_committed() const {
  const std::lock_guard lock(mutex_);
  return committed_;
}

}  // namespace gstcl
