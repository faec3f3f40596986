#include "time/recorder.h"

#include <unistd.h>

#include <cmath>
#include <utility>

#include "lines.h"
#include "observer.h"
#include "threads/turns.h"
#include "time/cards.h"
#include "trace/writer.h"

namespace gpusim {
namespace {

void emit(trace::Record record, Site site = nullptr) {
  if (observer.records != nullptr) return observer.records(std::move(record), site);
  add_line(record, site);
  trace::write(record);
}

void describe_cards_once() {
  static bool described = false;
  if (std::exchange(described, true)) return;
  for (std::uint32_t id = 0; const Card* card : cards()) {
    emit(trace::Device{id++, card->name + std::string(" (simulated)"), true,
                       static_cast<std::uint32_t>(card->queues.copy_engines), card->queues.in_order,
                       static_cast<std::uint64_t>(card->link.up_gbs * 1000),
                       static_cast<std::uint64_t>(card->link.both_gbs * 1000)});
  }
}

}  // namespace

bool tracing() {
  static const pid_t traced = getpid();  // a forked child must not write its parent's work again
  return (observer.records != nullptr || trace::enabled()) && getpid() == traced;
}

trace::Time trace_time(double microseconds) { return std::llround(microseconds * 1000); }

std::uint64_t thread_number() {
  if (checked) return this_host_thread().number;
  static std::uint64_t threads = 0;
  thread_local const std::uint64_t number = ++threads;
  return number;
}

void record(trace::Record record, Site site) {
  if (!tracing()) return;
  describe_cards_once();
  emit(std::move(record), site);
}

void add_line(trace::Record& record, Site site) {
  if (auto* operation = std::get_if<trace::Operation>(&record)) operation->source = line_of(site);
  if (auto* wait = std::get_if<trace::Wait>(&record)) wait->source = line_of(site);
}

}  // namespace gpusim
