#include "kernel/second_run.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <span>

#include "kernel/accesses.h"
#include "kernel/threads.h"
#include "report.h"

namespace gpusim {
namespace {

// Far from zero, one each way, as an integer or a real number of any width.
constexpr std::array<Bits, 2> kWildValues = {0x7E3779B97E3779B9, 0xD0F3D0F3D0F3D0F3};

constexpr std::array kFetches = {"shuffles from a lane that takes no part",
                                 "reads shared memory that nothing has written",
                                 "declares a variable without a value"};

// The copies treble a launch's time. So once a site has had them for this many instructions, only every
// 2^n'th of its launches gets them, and the run says so.
constexpr std::uint64_t kMostRunAgain = 1'000'000'000, kInstructionsInFork = 4'000'000;
struct Tried {
  std::uint64_t launches = 0, instructions = 0;
  bool has_said = false;
};
struct TriedSoFar : std::map<Site, Tried> {};

struct SecondRun {
  struct Common {  // to the two processes
    std::uint64_t outcome;
    std::uint64_t most_instructions;  // for one thread of the copy, once the first run has ended
  };
  pid_t copy = 0;
  volatile Common* common = nullptr;
  Tried* tried = nullptr;
  bool differs = false;
};
constinit std::array<SecondRun, kFetches.size() * kWildValues.size()>
    second_runs;                               // for each kind, with each value
constinit const SecondRun* own_run = nullptr;  // in a copy
constinit std::uint64_t kernel_text = 0;

std::span<SecondRun> runs_for(Undefined kind) {
  return std::span(second_runs).subspan(static_cast<size_t>(kind) * kWildValues.size(), kWildValues.size());
}
bool any_second_run() {
  return own_run != nullptr ||
         std::ranges::any_of(second_runs, [](const SecondRun& run) { return run.copy != 0; });
}

std::uint64_t hash_without_spare_bytes(Range memory) {
  std::uint64_t hash = memory.begin;
  for (const unsigned char byte : std::string_view(pointer_to(memory.begin), memory.size())) {
    const bool is_spare = byte == spare_byte(kWildValues[0]) || byte == spare_byte(kWildValues[1]);
    hash = std::rotl(hash, 9) * 5 + (is_spare ? 0 : byte);
  }
  return mixed(0, hash);
}

bool start_copy(SecondRun& run) {
  void* shared = mmap(nullptr, sizeof *run.common, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  run.common = static_cast<SecondRun::Common*>(shared);
  run.copy = shared == MAP_FAILED ? -1 : fork();
  if (run.copy != 0) return run.copy > 0;
  own_run = &run;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  closefrom(0);  // nothing that it prints or has buffered may get out
  return true;
}

}  // namespace

void start_second_run(Undefined kind, Site site) {
  if (!checked || own_run != nullptr) return;
  const std::string fetches = kFetches[static_cast<size_t>(kind)];
  Tried& tried = the<TriedSoFar>()[site];
  if (!std::has_single_bit(++tried.launches) && tried.instructions > kMostRunAgain) {
    if (std::exchange(tried.has_said, true)) return;
    std::fprintf(
        stderr,
        "Note: %s %s. That was checked in %s launches; on most later ones there is no verdict about it.\n",
        describe_running(site).c_str(), fetches.c_str(), std::to_string(tried.launches - 1).c_str());
    return;
  }
  runs_for(kind)[0].tried = &tried;
  for (SecondRun& run : runs_for(kind)) {
    if (own_run != nullptr || start_copy(run)) continue;
    give_up(site, fetches + ", and no second process can be started to learn whether that matters",
            "do not fetch that value, or allow the program more memory and processes");
  }
}

std::optional<std::uint64_t> wild_value(Undefined kind, size_t n) {
  for (size_t i = 0; i < kWildValues.size(); ++i) {
    if (own_run == &runs_for(kind)[i]) return kWildValues[i] ^ n % 251;  // so that neighbours differ
  }
  return std::nullopt;
}

void note_kernel_text(const char* format, va_list values) {
  const RunningAs as(Running::runtime);
  if (!any_second_run()) return;
  std::array<char, 1024> text{};
  va_list again;
  va_copy(again, values);
  std::vsnprintf(text.data(), text.size(), format, again);
  va_end(again);
  kernel_text += std::hash<std::string_view>()(text.data());
}

void end_second_run_if_astray() {
  const std::uint64_t most = own_run != nullptr ? own_run->common->most_instructions : 0;
  if (most != 0 && instructions > most) _exit(0);
}

void finish_second_runs() {
  for (SecondRun& run : second_runs) run.differs = false;
  if (!any_second_run()) return;
  const bool faulted = this_grid->operation.fault != cudaSuccess;
  const std::uint64_t outcome =
      hash_of_written(false, hash_without_spare_bytes) + std::exchange(kernel_text, 0) + (faulted ? 2 : 1);
  if (own_run != nullptr) {
    own_run->common->outcome = outcome;
    _exit(0);
  }
  for (SecondRun& run : second_runs) {
    if (run.copy == 0) continue;
    run.common->most_instructions = 4 * this_grid->most_instructions + kLongTurn;
    int status = 0;
    while (waitpid(run.copy, &status, 0) < 0 && errno == EINTR) {
    }
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) {
      stop(1,
           "out of host memory for the second process that checks " + this_grid->operation.describe(nullptr));
    }
    run.copy = 0;
    if (run.tried != nullptr)
      run.tried->instructions += std::max(this_grid->instructions, kInstructionsInFork);
    run.differs = run.common->outcome != outcome;
    munmap(const_cast<SecondRun::Common*>(run.common), sizeof *run.common);
  }
}

bool results_depend_on(Undefined kind) { return std::ranges::any_of(runs_for(kind), &SecondRun::differs); }

}  // namespace gpusim
