// Writes the modelled run as a trace, if the environment asks for one.

#pragma once

#include "context.h"
#include "trace/records.h"

namespace gpusim {

bool tracing();
trace::Time trace_time(double microseconds);
std::uint64_t thread_number();

// An Operation or a Wait gets its source line from `site`.
void record(trace::Record record, Site site = nullptr);
void add_line(trace::Record& record, Site site);  // if it is of a kind that has one

}  // namespace gpusim
