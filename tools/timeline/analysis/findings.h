// Names the causes of lost time. docs/timeline.md lists the rules.

#pragma once

#include "analysis/usage.h"

namespace timeline {

struct Finding {
  std::string kind;   // such as "pageable"; analyze() lists them
  std::string cause;  // the operation, and what it did
  std::string fix;

  // One printable line.
  std::string text() const { return fix.empty() ? cause : cause + ' ' + fix; }
};

struct Report {
  Chart chart;
  Usage usage;
  std::vector<Finding> findings;  // at most one of each kind
  std::string doubt;              // set where time was lost and no finding explains it
};

Report analyze(const Chart& chart);

}  // namespace timeline
