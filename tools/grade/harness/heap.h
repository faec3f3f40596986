// Keeps track of the ordinary host memory that a student's code allocates.

#pragma once

#include <set>

#include "context.h"

namespace checker {

struct Holdings {
  long long bytes = 0;
  std::set<std::pair<gpusim::Address, gpusim::Site>> allocations;
};

void watch_heap(bool on);  // what is allocated meanwhile stays known until it is freed
Holdings heap_holdings();

}  // namespace checker
