#include "threads/deadlock.h"

#include <execinfo.h>
#include <unwind.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <utility>

#include "kernel/hash.h"
#include "lines.h"
#include "memory/watch.h"
#include "ordering/streams.h"
#include "report.h"
#include "threads/turns.h"
#include "time/host_work.h"

namespace gpusim {
namespace {

constexpr int kRoundsInVain = 16;
constexpr size_t kMostThreadsNamed = 6;
constexpr double kPollsInSleep = 100;  // between sleeps, a loop that waits may do as much as in so many
constexpr double kSkipped = 1.0 / 64, kLongestSkip = 10'000;  // the first is a share of the time spun
constexpr const char* kSpins = "keeps reading a flag";

__attribute__((no_sanitize("address"))) std::uint64_t mixed_with_stack(std::uint64_t hash, Address from) {
  for (Address at = from; at < own_stack_top; at += sizeof hash)
    hash = mixed(hash, *reinterpret_cast<const std::uint64_t*>(pointer_to(at)));
  return hash;
}

// Those that a call preserves, by their DWARF numbers.
#ifdef __aarch64__
constexpr std::array kKeptRegisters = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28,
                                       29, 72, 73, 74, 75, 76, 77, 78, 79};
#else
constexpr std::array kKeptRegisters = {3, 6, 12, 13, 14, 15};
#endif

// Of all that the program's code at the site knows: its registers and its stack. 0 if it cannot be found.
std::uint64_t state_at(Site site) {
  std::pair<Site, std::uint64_t> search{site, 0};
  const auto look = [](_Unwind_Context* frame, void* data) {
    auto& [wanted, hash] = *static_cast<decltype(search)*>(data);
    if (_Unwind_GetIP(frame) != address_of(wanted)) return _URC_NO_REASON;
    for (const int number : kKeptRegisters) hash = mixed(hash, _Unwind_GetGR(frame, number));
    hash = mixed_with_stack(hash, _Unwind_GetCFA(frame));
    return _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(look, &search);
  return search.second;
}

bool cannot_go_on(const HostThread& thread) {
  return !thread.away && (thread.spins_in_vain > 0 || !will_go_on(thread));
}

bool handles_signals() {
  return std::ranges::any_of(std::array{SIGALRM, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGCHLD}, [](int number) {
    struct sigaction action{};
    return sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_DFL &&
           action.sa_handler != SIG_IGN;
  });
}

std::string describe_wait(const HostThread& thread) {
  const std::string who = thread.host_function != nullptr ? thread.host_function->describe()
                          : thread.number == 1            ? "the main thread"
                                                          : "thread " + std::to_string(thread.number);
  const char* idles = thread.spins_in_vain > 0 ? kSpins : thread.idles;
  Site site = idles == kSpins ? thread.spins_at : thread.in_call;
  // A wait inside the standard library is named by the program's own call.
  if (site == nullptr || line_of(site).empty())
    site = own_call(std::vector<Site>(thread.callers.begin(), thread.callers.end()), site);
  return who +
         (idles != nullptr ? std::string(" ") + idles : std::string(" waits for ") + thread.waiting.what) +
         (site != nullptr ? " at " + lines_to(site) : "");
}

std::string describe_waits() {
  std::string waits;
  size_t count = 0;
  for (const HostThread& thread : host_threads()) {
    if (!thread.idle && ++count <= kMostThreadsNamed)
      waits += (count > 1 ? "; " : "") + describe_wait(thread);
  }
  if (count > kMostThreadsNamed) waits += "; and " + std::to_string(count - kMostThreadsNamed) + " more wait";
  return waits;
}

// A loop that counts, sleeps or looks at a clock may end by itself, or by something outside the program. So
// there is no verdict on it. But if no thread has done anything else for long in real time, the user is told.
class Standstill {
 public:
  void end() {
    looks_ = 0;
    for (HostThread& thread : host_threads()) thread.idles = nullptr;
  }

  void go_on(const char* how) {
    if (told_ || the<Schedule>().is_busy()) return end();
    if (const auto now = std::chrono::steady_clock::now(); now >= next_look_)
      ++looks_, next_look_ = now + kBetweenLooks;
    if (looks_ < kLeastLooks) return;
    // From here on, each thread that can run must show that it is still in such a loop.
    HostThread& self = this_host_thread();
    if (std::exchange(self.idles, how) == nullptr) remember_callers(self);
    const auto is_stuck = [](const HostThread& thread) {
      return thread.idles != nullptr || !will_go_on(thread);
    };
    if (!std::ranges::all_of(host_threads(), is_stuck) || handles_signals()) return;
    std::fprintf(stderr,
                 "Note: nothing has happened for a while: %s. Unless such a loop ends by itself, this is a "
                 "deadlock.\n",
                 describe_waits().c_str());
    told_ = true;
  }

 private:
  static constexpr std::chrono::milliseconds kBetweenLooks{400};
  static constexpr int kLeastLooks = 6;

  std::chrono::steady_clock::time_point next_look_;
  int looks_ = 0;
  bool told_ = false;
};

// Whether this thread has done next to nothing since it was last asked, in so many turns of a loop.
bool has_only_waited(double turns) {
  const double worked = this_host_thread().worked + counted_time();
  return worked - std::exchange(spinning.worked, worked) < turns * kMostWorkInPoll && !spinning.acted;
}

}  // namespace

void note_idling(const char* how) {
  if (!checked) return;
  has_only_waited(kPollsInSleep) ? the<Standstill>().go_on(how) : the<Standstill>().end();
  spinning.acted = false;
  spinning.state = 0;
}

void name_deadlock() {
  for (HostThread& thread : host_threads()) thread.idles = nullptr;
  const bool in_stream = std::ranges::any_of(host_threads(), &HostThread::host_function);
  diagnose("deadlock", "nothing can go on: " + describe_waits(),
           in_stream ? "a host function holds up its stream and the device's other host functions, so never "
                       "wait for those while it waits for you; let go of its mutex first"
                     : "see that something ends each wait, and that all threads take mutexes in one order");
  stop(1, "the run ends here");
}

void end_round_of_polls(Site site) {
  const Lock lock;
  HostThread& self = this_host_thread();
  const std::uint64_t state = state_at(site);
  const Address written = std::exchange(watch::this_thread.written, 0);
  const bool same = std::exchange(spinning.state, state) == state && state != 0 && written == 0 &&
                    !spinning.acted && !spinning.read_clock;
  const bool idles = std::exchange(spinning.written, written) == written && has_only_waited(spinning.polls);
  spinning.polls = 0;
  spinning.acted = spinning.read_clock = false;
  spinning.site = self.spins_at = site;
  self.spins_in_vain = same ? self.spins_in_vain + 1 : 0;
  idles ? the<Standstill>().go_on(kSpins) : the<Standstill>().end();
  if (!same) return void(spinning.changed_at = the<Schedule>().now());
  if (the<Schedule>().is_busy() || handles_signals() || !std::ranges::all_of(host_threads(), cannot_go_on)) {
    for (HostThread& thread : host_threads()) thread.spins_in_vain = std::min(thread.spins_in_vain, 1);
  } else if (std::ranges::all_of(host_threads(), [](const HostThread& thread) {
               return thread.spins_in_vain == 0 || thread.spins_in_vain > kRoundsInVain;
             })) {
    name_deadlock();
  }
  // More rounds would leave the thread as it is, so their time can pass without them.
  wait_for({.until = host_time() +
                     std::min((the<Schedule>().now() - spinning.changed_at) * kSkipped, kLongestSkip)});
}

void remember_callers(HostThread& thread) {
  thread.callers = {};
  backtrace(thread.callers.data(), static_cast<int>(thread.callers.size()));
}

}  // namespace gpusim
