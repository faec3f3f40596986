#include "api/work.h"

#include "api/allocation.h"
#include "api/capture.h"
#include "api/kernel_output.h"
#include "api/managed.h"
#include "api/pools.h"
#include "api/symbols.h"
#include "api/transfers.h"
#include "memory/unwritten.h"
#include "threads/host_functions.h"
#include "time/host_work.h"
#include "time/recorder.h"

namespace gpusim {
namespace {

double pinning_time(size_t bytes, double gbs) {
  return host_cost::kPin + transfer_time(static_cast<double>(bytes), gbs);
}

void lengthen(Operation& operation, double by) {
  operation.task->cost = stretched(operation.task->cost, operation.task->cost.time + by);
}

void record_kernel(trace::Operation& record, const KernelWork& done) {
  const auto whole = [](double count) { return static_cast<std::uint64_t>(count); };
  record.blocks = whole(done.blocks);
  record.block_threads = whole(done.block_threads);
  record.device_read = whole(done.device_read.bytes);
  record.device_written = whole(done.device_written.bytes);
  record.mapped_read = whole(done.mapped_read.bytes);
  record.mapped_written = whole(done.mapped_written.bytes);
}

// Returns the shared memory that a block needs.
size_t run_kernel(const OperationPtr& operation, trace::Operation& record, const request::Launch& launch) {
  Kernel kernel = launch.kernel;
  kernel.arguments = launch.arguments.data();
  operation->name = kernel.name;
  operation->is_kernel = true;
  const KernelWork done = run_grid(*operation, kernel, launch.shape);
  const auto shared_bytes = static_cast<size_t>(done.shared_bytes);
  note_text_of(operation);
  if (shared_bytes > launch.shape.most_shared_bytes) {
    operation->fault = cudaSuccess;  // it never began
    return shared_bytes;
  }
  operation->task->cost = kernel_cost(card_of(operation->device), done);
  if (operation->graph != 0) lengthen(*operation, -graph_cost::kKernelStartSaved);
  migrate_for_kernel(operation, record);
  record_kernel(record, done);
  for (const Races::Entry entry : operation->footprints) {
    const Footprint& footprint = entry.footprint();
    if (footprint.access == Access::read) continue;
    the<Unwritten>().remove(footprint.range);
    if (footprint.space == Space::pinned || footprint.space == Space::registered)
      leave_in_shared_cache(footprint.range);
  }
  check_for_hosts_addresses(*operation, launch.arguments);
  if (operation->fault != cudaSuccess) {
    the<Streams>().fault(operation->device).kernel = operation;
    if (!found_mistakes()) note_fault(operation);
  }
  return shared_bytes;
}

constexpr const char* kSharedFix =
    "use less, or ask for more dynamic shared memory with cudaFuncSetAttribute";

std::string shared_excess(size_t bytes, const Shape& shape) {
  return with_commas(bytes) + " bytes of shared memory a block, of which " + with_commas(shape.shared_bytes) +
         " are dynamic; the most is " + with_commas(shape.most_shared_bytes);
}

trace::Kind kind_of(const Side& to, const Side& from) {
  return !from.on_device() ? trace::Kind::upload
         : to.on_device()  ? trace::Kind::device_copy
                           : trace::Kind::download;
}

// One thread at a time can queue work on a device.
void spend_in_driver(int device, trace::Kind kind) {
  static std::array<double, 64> free_at{};
  const double now = the<Schedule>().now();
  free_at[device] =
      std::max(free_at[device], now) + (kind == trace::Kind::upload     ? host_cost::kIssueUpload
                                        : kind == trace::Kind::download ? host_cost::kIssueDownload
                                                                        : host_cost::kIssue);
  spend(free_at[device] - now);
}

struct Submission {
  Call& call;
  const Placement& placement;

  // `perform` carries it out and sets its task's cost. It may be called after the call has returned.
  template <class Perform>
  OperationPtr enqueue(const Perform& perform) const {
    const NodeRun run = placement.node != nullptr ? *placement.node : NodeRun{call, 0};
    const auto named = [perform, run, site = call.site,
                        blocking = placement.blocking_call](const OperationPtr& operation) {
      operation->name = run.made_by.name;
      operation->site = operation->task->site = run.made_by.site;
      operation->graph = run.launch;
      operation->graph_site = site;
      operation->looks_synchronous = blocking;
      perform(operation);
    };
    return the<Streams>().issue(*placement.stream, placement.also_after, named);
  }

  // The same for work that shows in the trace. A card that has faulted skips all but host functions.
  template <class Perform>
  OperationPtr issue(trace::Kind kind, const Perform& perform) const {
    if (placement.node == nullptr) spend_in_driver(placement.stream->device, kind);
    const Stream& stream = *placement.stream;
    const trace::Operation known{.kind = kind,
                                 .device = static_cast<std::uint32_t>(stream.device),
                                 .stream = stream.number,
                                 .stream_kind = stream.kind,
                                 .thread = thread_number(),
                                 .issued = trace_time(call.start())};
    return enqueue([perform, known](const OperationPtr& operation) {
      if (the<Streams>().fault(operation->device).kernel && known.kind != trace::Kind::host_function) return;
      trace::Operation record = known;
      perform(operation, record);
      if (!tracing()) return;
      record.name = operation->name;
      record.graph = operation->graph;
      operation->task->record = std::make_unique<trace::Operation>(std::move(record));
    });
  }

  OperationPtr operator()(const request::Mark& /*mark*/) const {
    if (placement.node == nullptr) spend(host_cost::kCall);
    return the<Streams>().issue(*placement.stream, placement.also_after, [](const OperationPtr&) {});
  }

  OperationPtr operator()(const request::Copy& copy) const {
    const Side to(copy.to), from(copy.from);
    if (!to.on_device() && !from.on_device())
      return enqueue(
          [=](const OperationPtr& operation) { carry_out_copy(*operation, to, from, copy.source); });
    const auto staged = std::make_shared<std::vector<char>>();
    OperationPtr issued = issue(kind_of(to, from), [=](const OperationPtr& operation,
                                                       trace::Operation& record) {
      carry_out_copy(*operation, to,
                     staged->empty() ? from : Side(staged->data(), to.width, to.width, to.rows), copy.source);
      if (operation->graph != 0) lengthen(*operation, graph_cost::kCopyStart);
      record.bytes = to.bytes();
      record.pageable = to.allocation == nullptr || from.allocation == nullptr;
      if (to.contiguous() && from.contiguous()) return;
      record.row_bytes = to.width;
      record.rows = to.rows;
      record.host_pitch = to.on_device() ? from.pitch : to.pitch;
    });
    // The program may reuse a small pageable source at once, even if the copy is held back.
    if (issued->unfinished && copy.source == Reading::usual && from.allocation == nullptr &&
        from.bytes() <= kStagedAtOnce) {
      for (size_t i = 0; i < from.rows; ++i)
        staged->insert(staged->end(), pointer_to(from.row(i).begin), pointer_to(from.row(i).end));
    }
    return issued;
  }

  OperationPtr operator()(const request::Batch& batch) const {
    const Side to(batch.copies[0].to), from(batch.copies[0].from);
    struct Pending {
      request::Batch batch;
      std::list<std::string> staged{};
    };
    const auto pending = std::make_shared<Pending>(Pending{batch});
    const bool pageable = to.allocation == nullptr || from.allocation == nullptr;
    const auto perform = [pending](const OperationPtr& operation) {
      carry_out_batch(*operation, pending->batch);
    };
    OperationPtr issued =
        !to.on_device() && !from.on_device()
            ? enqueue(perform)
            : issue(kind_of(to, from), [=](const OperationPtr& operation, trace::Operation& record) {
                perform(operation);
                for (const request::Copy& copy : pending->batch.copies) record.bytes += copy.to.bytes();
                record.pieces = pending->batch.copies.size();
                record.pageable = pageable;
              });
    if (!issued->unfinished || from.on_device()) return issued;
    for (request::Copy& copy : pending->batch.copies) {
      if (copy.source == Reading::in_call)
        copy.from.begin =
            address_of(pending->staged.emplace_back(pointer_to(copy.from.begin), copy.from.width).data());
    }
    return issued;
  }

  OperationPtr operator()(const request::Prefetch& prefetch) const {
    if (prefetch.bytes == 0) return (*this)(request::Mark{});
    return issue(prefetch.to_host ? trace::Kind::download : trace::Kind::upload,
                 [prefetch](const OperationPtr& operation, trace::Operation& record) {
                   const Cost copying = link_copy_cost(
                       card_of(operation->device),
                       {prefetch.to_host ? Engine::download : Engine::upload, prefetch.bytes, 1});
                   operation->task->cost = stretched(copying, copying.time * managed_cost::kPrefetchFactor);
                   record.bytes = prefetch.bytes;
                 });
  }

  OperationPtr operator()(const request::AllocateInStream& allocated) const {
    return enqueue([allocated](const OperationPtr& operation) { carry_out(*operation, allocated); });
  }

  OperationPtr operator()(const request::FreeInStream& freed) const {
    return enqueue([freed](const OperationPtr& operation) { carry_out(*operation, freed); });
  }

  OperationPtr operator()(const request::Set& set) const {
    return issue(trace::Kind::memset, [=](const OperationPtr& operation, trace::Operation& record) {
      carry_out_set(*operation, Side(set.to), set.value, set.element_bytes);
      record.bytes = set.to.bytes();
    });
  }

  OperationPtr operator()(const request::Launch& launch) const {
    flush_awaited_text();
    const auto shared_bytes = std::make_shared<size_t>();
    OperationPtr issued = issue(trace::Kind::kernel, [=](const OperationPtr& operation,
                                                         trace::Operation& record) {
      *shared_bytes = run_kernel(operation, record, launch);
      if (operation->late && *shared_bytes > launch.shape.most_shared_bytes)
        diagnose("failed-call",
                 operation->describe() + " needs " + shared_excess(*shared_bytes, launch.shape), kSharedFix);
    });
    if (*shared_bytes <= launch.shape.most_shared_bytes) return issued;
    // The size of a kernel's own shared variables is learnt only as it starts.
    issued->task->record.reset();
    refuse(shared_excess(*shared_bytes, launch.shape), kSharedFix);
  }

  // After a kernel's fault a callback is still called, and told of it. A plain host function is not.
  OperationPtr operator()(const request::HostFunction& function) const {
    return issue(trace::Kind::host_function, [=](const OperationPtr& operation, trace::Operation&) {
      operation->name = "a host function";
      operation->is_host_function = true;
      flush_text_before(*operation);
      const OperationPtr faulted = the<Streams>().fault(operation->device).kernel;
      if (function.callback != nullptr) {
        const cudaError_t status = faulted ? faulted->fault : cudaSuccess;
        note_fault_heard(status);
        run_host_function(
            operation, [=] { function.callback(function.stream, status, function.data); }, function.data);
      } else if (!faulted) {
        run_host_function(operation, [=] { function.plain(function.data); }, function.data);
      }
    });
  }

  OperationPtr operator()(const request::Allocate& wanted) const {
    if (wanted.space == Space::registered) {
      const Range range{address_of(*wanted.pointer), address_of(*wanted.pointer) + wanted.bytes};
      the<Memory>().adopt(Space::registered, range, current_device, call.site).flags = wanted.flags;
      call.hold(pinning_time(wanted.bytes, host_cost::kRegisterGbs));
      return nullptr;
    }
    Allocation& allocation = new_allocation(call, wanted.space, wanted.bytes, current_device);
    allocation.flags = wanted.flags;
    if (wanted.space == Space::managed) make_managed(allocation, wanted.flags);
    *wanted.pointer = pointer_to(allocation.range.begin);
    call.hold(allocation.on_host() ? pinning_time(wanted.bytes, host_cost::kAllocatePinnedGbs)
                                   : host_cost::kMalloc);
    return nullptr;
  }

  // Cards wait for the devices that could be using it.
  OperationPtr operator()(const request::Free& freed) const {
    Allocation& allocation = *the<Memory>().near(freed.begin);
    for (int device = 0; device < static_cast<int>(cards().size()); ++device) {
      if (allocation.host_may_use() || device == allocation.device)
        call.happen_to_wait_for(the<Streams>().last_on(device));
    }
    const double gbs =
        allocation.space == Space::pinned ? host_cost::kFreePinnedGbs : host_cost::kUnregisterGbs;
    call.hold(allocation.on_host() ? pinning_time(allocation.range.size(), gbs) : host_cost::kMalloc);
    give_back(allocation);
    return nullptr;
  }
};

}  // namespace

OperationPtr submit(Call& call, const Work& job, const Placement& placement) {
  if (take_into_capture(call, job, placement)) return nullptr;
  return std::visit(Submission{call, placement}, job);
}

void drop_memory_of(int device) {
  for (Allocation* allocation : the<Memory>().lost_by_reset(device)) {
    if (allocation->space != Space::symbol) {
      give_back(*allocation);
      continue;
    }
    allocation->lose_value(device);
    the<Races>().forget(allocation->range,
                        [=](const Footprint& footprint) { return footprint.owner->device == device; });
  }
}

}  // namespace gpusim
