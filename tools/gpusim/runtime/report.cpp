#include "report.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>

#include "failures.h"
#include "kernel/trials.h"
#include "observer.h"
#include "threads/turns.h"
#include "time/recorder.h"
#include "time/schedule.h"

namespace gpusim {
namespace {

constexpr int kMostDiagnoses = 20;
int diagnoses = 0;

struct Reported : std::set<std::tuple<std::string_view, Site, Site>> {};
struct Said : std::set<std::string> {};

void say(const std::string& message) {
  if (observer.hears != nullptr) return observer.hears(message);
  std::fprintf(stderr, "gpusim: %s\n", message.c_str());
}

void at_end() {
  const Lock lock;
  if (tracing()) {
    record_last_work();
    the<Schedule>().finish_all();
    record(trace::End{});
  }
  if (diagnoses == 0) return;
  std::fflush(nullptr);
  std::fprintf(stderr, "gpusim found %d mistake%s%s, so the exit status is 1\n", diagnoses,
               diagnoses == 1 ? "" : "s", diagnoses == kMostDiagnoses ? " or more" : "");
  _exit(1);
}

// Registered before any of the program's static objects, so that it runs after their destructors.
[[gnu::constructor(101)]] void at_start() {
  std::atexit(at_end);
  std::at_quick_exit(at_end);
}

}  // namespace

bool found_mistakes() {
  const Lock lock;
  return diagnoses > 0;
}

bool is_new(const char* kind, Site site, Site other) {
  fail_if_on_trial();
  return diagnoses < kMostDiagnoses && the<Reported>().emplace(kind, site, other).second;
}

void diagnose(const char* kind, const std::string& what, const std::string& fix, const MomentPtr& moment) {
  fail_if_on_trial();
  // The compiler may make several sites of one line, and may both hook a struct's copy and call memcpy for
  // it.
  const size_t after_who = std::string_view(kind) == "race" ? what.find(" at ") + 1 : 0;
  if (!the<Said>().insert(kind + what.substr(after_who)).second) return;
  ++diagnoses;
  show_status("");
  say(kind + (": " + what) + ". Fix: " + fix + '.');
  stop_in_debugger(moment);
}

void show_status(const std::string& text) {
  static bool shown = false;
  if (!std::exchange(shown, !text.empty()) && text.empty()) return;
  std::fprintf(stderr, "\0337\033[K%s\0338", text.c_str());  // saves the cursor, clears, and goes back
}

void stop(int status, const std::string& message) {
  if (status == 1) name_ignored_failures();
  show_status("");
  std::fflush(nullptr);
  say(message);
  _exit(status);
}

}  // namespace gpusim
