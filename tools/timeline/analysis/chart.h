// Cuts a traced process into charts: the stretches that are drawn and judged on their own.

#pragma once

#include <span>

#include "trace/records.h"

namespace timeline {

using trace::Kind;
using trace::Operation;
using trace::Time;
using trace::Wait;
using Operations = std::span<const Operation>;

// A view into its Process, which must outlive it.
struct Chart {
  std::string name;  // as the program gave it
  Time start = 0;
  Time end = 0;
  Operations operations;        // in issue order, never empty
  std::span<const Wait> waits;  // in order of their start
  const trace::Process* process = nullptr;

  Time elapsed() const { return end - start; }
  trace::Device device(std::uint32_t id) const;
};

struct Charts {
  std::vector<Chart> shown;
  std::size_t left_out = 0;  // ranges beyond kMaxCharts
  bool by_range = false;
  std::vector<const Operation*> outside{};  // of every range, or else in the start-up
};

inline constexpr std::size_t kMaxCharts = 100;

// One chart for each NVTX range that issued work, or else one for the whole process without its start-up.
// Ranges whose work runs on into the next one share a chart. Sorts the records of `process`.
// Only charts whose name contains `wanted` are made.
Charts make_charts(trace::Process& process, const std::string& wanted = {});

// One chart of all that the process did, whatever its ranges. Sorts its records too.
Charts make_whole_chart(trace::Process& process);

// For how long the host ran its own code before and after the chart.
Time host_work_outside(const Chart& chart);

}  // namespace timeline
