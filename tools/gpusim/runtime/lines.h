// From a place in the program's code to its source line, by way of addr2line.

#pragma once

#include <string>
#include <vector>

#include "context.h"

namespace gpusim {

// Each site that is new to the functions below costs a run of addr2line. This has one run serve many.
void find_lines(const std::vector<Site>& sites);

// "file.cu:12": the innermost line that is the program's own, and not the standard library's.
std::string line_of(Site site);

// The same for a diagnosis. A line in a header is followed by the line in the .cu file that led there. If
// the site is on this thread's stack, its callers are searched too.
std::string lines_to(Site site);

// For a site that may be in the standard library, and is named later: the calls on this thread's stack that
// led there, and the innermost of them that is the program's own.
std::vector<Site> calls_to(Site site);
Site own_call(const std::vector<Site>& calls, Site otherwise);

}  // namespace gpusim
