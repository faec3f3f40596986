// Says in a student's terms what became of a compilation or a run.

#pragma once

#include "workshop.h"

namespace grade {

std::string first_line_with(const std::string& output, std::string_view words);  // made safe to show

std::string first_error(const support::Ending& ending);  // of the compiler or the linker
std::string why_not_built(const std::string& function, const support::Ending& ending);

// Throws BeyondSimulator.
Outcome explain(Run run, const support::Ending& ending, support::Limits limits);

}  // namespace grade
