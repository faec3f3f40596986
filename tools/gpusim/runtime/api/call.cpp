#include "api/call.h"

#include <cstdlib>
#include <utility>

#include "api/forced_failure.h"
#include "api/kernel_output.h"
#include "memory/uses.h"
#include "threads/deadlock.h"
#include "time/host_work.h"
#include "time/recorder.h"

namespace gpusim {
namespace {

constexpr std::uint64_t kFirstHandle = 0x100;  // clear of cudaStreamLegacy and cudaStreamPerThread

constexpr double kLongestPoll = 1000;
thread_local std::optional<double> polling_since;
bool per_thread_default = false;

void require_no_fault(int device) {
  const cudaError_t fault = the<Streams>().fault(device).known;
  if (fault != cudaSuccess) throw Refusal{fault};
}

// What can be judged only once the program has had its last chance.
void name_what_is_left() {
  name_suspects();
  name_ignored_failures();
  name_unflushed_text();
}

// After the report's own, so that it runs between the program's static destructors and the report.
[[gnu::constructor(102)]] void judge_the_end() {
  std::atexit(name_what_is_left);
  std::at_quick_exit(name_what_is_left);
}

}  // namespace

void require_flags(unsigned flags, unsigned known, const char* names) {
  if ((flags & ~known) != 0) refuse("its flags are " + std::to_string(flags), std::string("pass ") + names);
}

const Card& card_of(int device) {
  if (static_cast<size_t>(device) < cards().size()) return *cards()[device];
  refuse(
      "there is no device " + std::to_string(device) + "; the last is " + std::to_string(cards().size() - 1),
      "count devices from 0, and stay below what cudaGetDeviceCount gives", cudaErrorInvalidDevice);
}

Stream& stream_of(cudaStream_t handle) {
  Streams& streams = the<Streams>();
  if (handle == nullptr) handle = per_thread_default ? cudaStreamPerThread : cudaStreamLegacy;
  if (handle == cudaStreamLegacy) return streams.legacy(current_device);
  if (handle == cudaStreamPerThread) {
    thread_local std::array<Stream*, 64> own{};
    Stream*& stream = own[current_device];
    if (stream == nullptr || stream->destroyed())
      stream = &streams.create(current_device, trace::StreamKind::blocking, nullptr);
    return *stream;
  }
  Stream* stream = streams.find(address_of(handle) - kFirstHandle);
  if (stream == nullptr)
    refuse("the stream was never created", "call cudaStreamCreate first", cudaErrorInvalidResourceHandle);
  if (stream->destroyed()) {
    refuse("the stream was destroyed by " + stream->destroyed_by.describe(), "do that after its last use",
           cudaErrorInvalidResourceHandle);
  }
  return *stream;
}

void require_device(CallAt call, const Stream& stream, int device, const char* other, Site made) {
  if (stream.device == device) return;
  if (is_new("wrong-device", call.site)) {
    const auto origin = [](Site site) {
      return site != nullptr ? " (created at " + lines_to(site) + ')' : "";
    };
    diagnose("wrong-device",
             call.describe() + " uses a stream of device " + std::to_string(stream.device) +
                 origin(stream.site) + ", but " + other + origin(made) + " is on device " +
                 std::to_string(device),
             "streams and events belong to the device that was current when they were created, so call "
             "cudaSetDevice before creating them and before each launch");
  }
  throw Refusal{cudaErrorInvalidResourceHandle};
}

cudaStream_t handle_of(const Stream& stream) {
  return reinterpret_cast<cudaStream_t>(pointer_to(stream.number + kFirstHandle));
}

Call::Call(const char* call_name, Site call_site) : CallAt{call_name, call_site} {
  if (counted_time() > kMostWorkInPoll) polling_since.reset();
  start_ = host_time();
  this_host_thread().in_call = site;
  spend(host_cost::kCall);
}

Call::~Call() {
  this_host_thread().in_call = nullptr;
  if (!polled_in_vain_) spinning.acted = true, polling_since.reset();
  if (!held_ || !tracing()) return;
  record(trace::Wait{thread_number(), trace_time(start_), trace_time(the<Schedule>().now()), name}, site);
}

void Call::hold(double time) {
  held_ = true;
  spend(time);
}

void Call::hold_until(const OperationPtr& operation) {
  held_ = true;
  wait_until_done(operation->task);
}

void Call::hold_for(const Operations& all, Waited how) {
  const double before = the<Schedule>().now();
  for (const OperationPtr& operation : all) {
    hold_until(operation);
    how == Waited::as_promised ? the<Streams>().learn_of(*operation)
                               : the<Streams>().note_luck(*operation, *this);
  }
  if (the<Schedule>().now() > before) hold(host_cost::kWakeUp);
  for (const OperationPtr& operation : all) require_no_fault(operation->device);
}

void Call::happen_to_wait_for(const Operations& all) { hold_for(all, Waited::by_luck); }

void Call::wait_for(const Operations& all) {
  hold_for(all, Waited::as_promised);
  flush_awaited_text();
}

void Call::poll(const Operations& all) {
  if (std::ranges::all_of(all, [](const OperationPtr& operation) { return operation->task->done; })) {
    hold_for(all, Waited::as_promised);
    held_ = polling_since.has_value();  // the whole loop is one wait
    start_ = polling_since.value_or(start_);
    return;
  }
  // The longer a loop has polled, the more time each turn takes, so that it ends soon in real time too.
  polled_in_vain_ = true;
  polling_since = polling_since.value_or(start_);
  const double now = the<Schedule>().now();
  gpusim::wait_for({.until = now + std::min((now - *polling_since) / 8, kLongestPoll), .for_any_task = true});
  note_idling("keeps asking about its work");
  throw Refusal{cudaErrorNotReady};
}

cudaError_t run_call(void (*run)(void*, Call&), void* body, Needs needs, const char* name, Site site) {
  const Running caller = running;
  const Lock lock;
  if (caller == Running::host_function) {
    return note_failure({cudaErrorNotPermitted, "a host function or a stream callback may make no CUDA call",
                         "let it tell one of the program's own threads, which can make the call"},
                        {name, site});
  }
  if (caller == Running::kernel)
    stop(1,
         "unsupported: " + CallAt{name, site}.describe() + " is called by a kernel, which is not simulated");
  Call call(name, site);
  name_suspects();
  try {
    fail_if_chosen(call);
    if (needs == Needs::device) require_no_fault(current_device);
    run(body, call);
    return cudaSuccess;
  } catch (Refusal& refusal) {
    return note_failure(std::move(refusal), call, call.kernel);
  } catch (const std::bad_alloc&) {
    stop(1, "out of host memory in " + call.describe());
  }
}

double host_clock_ms() {
  const Lock lock;
  return host_time() / 1000;
}

bool use_per_thread_default_stream() { return per_thread_default = true; }

}  // namespace gpusim
