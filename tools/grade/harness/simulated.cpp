// Looks into the simulator, and sends what that has to say to grade. It is built without the access hooks.

#include <unistd.h>

#include <cmath>
#include <csignal>

#include "backend.h"
#include "channel.h"
#include "debugger.h"
#include "failures.h"
#include "gpusim/api.h"
#include "heap.h"
#include "lines.h"
#include "memory/memory.h"
#include "observer.h"
#include "time/host_work.h"
#include "time/recorder.h"
#include "trace/writer.h"

namespace checker {
namespace {

using gpusim::Space;

bool is_held(const gpusim::Allocation& allocation) {
  return !allocation.freed && allocation.space != Space::symbol && allocation.space != Space::shared;
}

Holdings holdings() {
  Holdings held;
  for (const auto& [end, allocation] : gpusim::the<gpusim::Memory>().all()) {
    if (!is_held(allocation)) continue;
    held.bytes += static_cast<long long>(allocation.range.size());
    held.allocations.emplace(end, allocation.site);
  }
  return held;
}

void report_memory() {
  std::uint64_t sum = 0;  // since the allocations come in no fixed order
  for (const auto& [end, allocation] : gpusim::the<gpusim::Memory>().all()) {
    if (is_held(allocation) || allocation.space == Space::symbol)
      sum += std::hash<std::string_view>()(
          {gpusim::pointer_to(allocation.range.begin), allocation.range.size()});
  }
  report("memory", {static_cast<long long>(sum >> 1)});
}

void report_kept(const char* word, const Holdings& before, Holdings now) {
  std::erase_if(now.allocations, [&](const auto& one) { return before.allocations.contains(one); });
  if (now.bytes > before.bytes && !now.allocations.empty())
    report(word, {now.bytes - before.bytes}, gpusim::lines_to(now.allocations.begin()->second));
}

// The trace of the student's call waits here, so that its lines can be found together.
struct Unsent {
  static constexpr size_t kMost = 1000;
  bool wants_lines = false;
  std::vector<trace::Record> records;
  std::vector<gpusim::Site> sites;
};

void send_trace() {
  auto& [wants_lines, records, sites] = gpusim::the<Unsent>();
  if (wants_lines) gpusim::find_lines(sites);
  for (size_t i = 0; i < records.size(); ++i) {
    if (wants_lines) gpusim::add_line(records[i], sites[i]);
    report("trace", trace::to_line(1, records[i]));
  }
  records.clear();
  sites.clear();
}

void on_record(trace::Record record, gpusim::Site site) {
  Unsent& unsent = gpusim::the<Unsent>();
  unsent.records.push_back(std::move(record));
  unsent.sites.push_back(site);
  if (!unsent.wants_lines || unsent.records.size() == Unsent::kMost) send_trace();
}

struct Before {
  Holdings held, heap;
  long long time = 0;
  std::uint64_t instructions = 0;
};

// Finding the line is no work for a signal's handler, so it may hang or crash. The signal has been told by
// then.
void on_signal(int signal) {
  gpusim::running = gpusim::Running::runtime;
  report("signal", {signal});
  alarm(5);
  report("line", gpusim::lines_to(__builtin_return_address(0)));
  _exit(1);
}

[[gnu::constructor(101)]] void at_start() {
  const gpusim::RunningAs as(gpusim::Running::runtime);
  open_channel();
  gpusim::observer.hears = [](const std::string& message) { report("says", message); };
  gpusim::observer.records = on_record;
  on_record(trace::Begin{}, nullptr);
  gpusim::use_signal_stack();
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = static_cast<int>(SA_ONSTACK | SA_RESETHAND);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGXCPU})
    sigaction(signal, &action, nullptr);
}

}  // namespace

long long trace_time() { return std::llround(gpusim::host_clock_ms() * 1e6); }

void begin_watching(Rounding rounding) {
  const long long now = trace_time();
  const gpusim::Lock lock;
  gpusim::the<Before>() = {holdings(), heap_holdings(), now, gpusim::host_instructions()};
  if (rounding.kernels != rounding.host || gpusim::observer.kernel_rounding)
    gpusim::observer.kernel_rounding = rounding.kernels;
  gpusim::observer.at_kernel = rounding.host == FE_TONEAREST ? nullptr : report_memory;
  gpusim::the<Unsent>().wants_lines = rounding.host == FE_TONEAREST;
  watch_heap(true);
  std::fesetround(rounding.host);
}

void report_return() {
  std::fesetround(FE_TONEAREST);
  watch_heap(false);
  const long long now = trace_time();
  const gpusim::Lock lock;
  const Before& before = gpusim::the<Before>();
  const auto instructions = static_cast<long long>(gpusim::host_instructions() - before.instructions);
  gpusim::name_ignored_failures();
  send_trace();
  gpusim::the<Unsent>().wants_lines = false;
  report("returned", {before.time, now, instructions});
  report_kept("kept", before.held, holdings());
  report_kept("heap", before.heap, heap_holdings());
}

}  // namespace checker
