#include "gst/base/pass_runner.hpp"

#include "gst/support/log.hpp"

#define GST_CAT_DEFAULT gstcl::get_program_log()

namespace gstcl {
namespace {

size_t round_up(size_t count, size_t multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

// NVIDIA's driver reports a kernel with too many registers as CL_OUT_OF_RESOURCES.
bool is_caused_by_kernel(cl_int code) {
  return code == CL_INVALID_WORK_GROUP_SIZE || code == CL_INVALID_WORK_ITEM_SIZE ||
         code == CL_OUT_OF_RESOURCES;
}

Layout get_layout(const Launch::Argument& argument, const PassRunner::Bindings& bindings) {
  const Frame& frame = bindings.frames[argument.buffer.index];
  Layout layout = frame.planes[argument.plane_index].layout;
  if (argument.has_second_layer) {
    layout.left =
        static_cast<int>(frame.planes[argument.plane_index + 1].layout.offset - layout.offset);
  }
  return layout;
}

}  // namespace

Status check_allocations(const PassList& list, const DeviceProfile& profile) {
  for (const auto& [size, purpose] : list.scratch) TRY(profile.check_allocation(size, purpose));
  return {};
}

PassRunner::PassRunner(PassList list, const ExecutionContext& execution, PassResources& resources)
    : list_(std::move(list)), execution_(execution), resources_(resources) {
  steps_.reserve(list_.passes.size());
  for (const Pass& pass : list_.passes) {
    steps_.push_back({&pass, CandidateSelector(pass, execution.get_runtime())});
  }
}

void PassRunner::request_builds(Goal goal, ProgramStore::Priority priority) {
  for (Step& step : steps_) step.selector.request_build(goal, priority);
}

Status PassRunner::prepare(Goal goal) {
  if (is_prepared_) return {};
  request_builds(goal, ProgramStore::Priority::kUrgent);
  tables_.clear();
  for (const PassList::Table& table : list_.tables) {
    tables_.push_back(TRY(resources_.tables->get_buffer(table)));
  }
  resources_.trim_scratch(list_);
  TRY(resources_.reserve_scratch(list_));
  TRY(resources_.write_constants(list_));
  for (Step& step : steps_) TRY(select_candidate(step, goal));
  is_prepared_ = true;
  return {};
}

Status PassRunner::select_candidate(Step& step, Goal goal) {
  const auto& [launches, programs, is_rejected] = *TRY(step.selector.select(goal));
  step.launches.clear();
  step.has_run = false;
  for (size_t i = 0; i < programs.size(); ++i) {
    const Launch& launch = (*launches)[i];
    auto [group_x, group_y] = programs[i]->variant.group_size;
    while (launch.is_baseline() && group_x > programs[i]->get_max_group_size()) group_x /= 2;
    const auto [width, height, layer_count] = launch.get_work_item_counts();
    // The odd field of a frame with one row is empty.
    if (width == 0 || height == 0) continue;
    step.launches.push_back({&launch,
                             TRY(resources_.get_kernel(programs[i])),
                             resources_.create_launch_id(),
                             {round_up(width, group_x), round_up(height, group_y), layer_count},
                             {group_x, group_y, 1}});
    GST_LOG_OBJECT(execution_.element, "running %s %s",
                   programs[i]->variant.source->get_kernel_name(),
                   programs[i]->variant.options.c_str());
  }
  return {};
}

Status PassRunner::enqueue(const Bindings& bindings) {
  // The runner of another memory layout may have trimmed them.
  TRY(resources_.reserve_scratch(list_));
  for (Step& step : steps_) {
    if (step.pass->runs_once && step.has_run) continue;
    if (step.selector.has_better_candidate()) TRY(select_candidate(step, Goal::kSoonest));
    TRY(enqueue_step(step, bindings));
    if (!is_prepared_) return {};
  }
  if (list_.statistic && !std::exchange(has_attached_statistic_, true))
    attach_statistic(list_.statistic->first, list_.statistic->second);
  return {};
}

void PassRunner::attach_statistic(const char* name, BufferId scratch) const {
  const auto read_value = [context = execution_.context,
                           buffer = cl::Buffer(resources_.get_scratch(scratch.index), true)] {
    float value = 0;
    const cl_int code = context->state.get_compute_queue()->enqueueReadBuffer(
        buffer, CL_TRUE, 0, sizeof(value), &value);
    return code == CL_SUCCESS ? std::optional<double>(value) : std::nullopt;
  };
  execution_.stats->attach_device_value(name, read_value);
}

Status PassRunner::enqueue_step(Step& step, const Bindings& bindings) {
  cl_command_queue queue = execution_.get_compute_queue().get_handle();
  if (const BufferId cleared = step.pass->cleared_buffer; cleared.kind != BufferId::Kind::kNone) {
    const cl_uint zero = 0;
    TRY(check_opencl(
        clEnqueueFillBuffer(queue, resources_.get_scratch(cleared.index), &zero, sizeof(zero), 0,
                            list_.scratch[cleared.index].size, 0, nullptr, nullptr),
        "clear working memory"));
  }
  for (const BoundLaunch& bound : step.launches) {
    TRY(set_arguments(bound, bindings));
    const cl_int code =
        clEnqueueNDRangeKernel(queue, bound.kernel->handle(), 3, nullptr, bound.global_size.data(),
                               bound.group_size.data(), 0, nullptr, nullptr);
    if (is_caused_by_kernel(code) && !step.has_run && step.selector.reject_selected()) {
      GST_WARNING_OBJECT(execution_.element, "using the next kernel: a launch failed with error %d",
                         code);
      is_prepared_ = false;
      return {};
    }
    TRY(check_opencl(code, "launch a kernel"));
  }
  step.has_run = true;
  return {};
}

Status PassRunner::set_arguments(const BoundLaunch& bound, const Bindings& bindings) const {
  using enum Launch::Argument::Kind;
  const bool has_values = std::exchange(bound.kernel->last_launch_id, 0) == bound.id;
  cl_uint index = 0;
  for (const Launch::Argument& argument : bound.launch->get_arguments()) {
    const auto set_argument = [&](size_t size, const void* value) {
      return clSetKernelArg(bound.kernel->handle(), index, size, value);
    };
    cl_int code = CL_SUCCESS;
    if (argument.kind == kLayout) {
      const Layout layout = get_layout(argument, bindings);
      code = set_argument(sizeof(layout), &layout);
    } else if (argument.kind == kFrameInfo) {
      code = set_argument(sizeof(FrameInfo), &bindings.info);
    } else if (argument.kind == kMemory) {
      cl_mem memory = get_memory(argument, bindings);
      code = set_argument(sizeof(cl_mem), &memory);
    } else if (!has_values) {
      code = set_argument(argument.value.size(), argument.value.data());
    }
    if (code != CL_SUCCESS) return make_opencl_error(code, "set a kernel argument");
    ++index;
  }
  bound.kernel->last_launch_id = bound.id;
  return {};
}

cl_mem PassRunner::get_memory(const Launch::Argument& argument, const Bindings& bindings) const {
  using enum BufferId::Kind;
  const size_t index = argument.buffer.index;
  switch (argument.buffer.kind) {
    case kFrame:
      return bindings.frames[index].planes[argument.plane_index].memory;
    case kScratch:
      return resources_.get_scratch(index);
    case kConstants:
      return resources_.get_constants(index);
    case kTable:
      return tables_[index]();
    case kMeta:
      return bindings.meta;
    case kNone:
      break;
  }
  return nullptr;
}

}  // namespace gstcl
