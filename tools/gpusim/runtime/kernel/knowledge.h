// What a kernel's threads have heard from each other. A store after a fence publishes what came before the
// fence; a flag passes on all that its writers carried; whoever reads the flag learns it.

#pragma once

#include <cstdint>

#include "context.h"

namespace gpusim {

// A set of publications, which never changes. It has a higher number than any of its parts, and 0 is empty.
using Heard = std::uint32_t;

Heard both(Heard a, Heard b);
Heard new_publication(Heard with);  // its number also stands for that publication alone

Heard heard_from(Address flag);
void pass_on(Address flag, Heard carried);  // due after each new publication

// A search takes steps, and one that has none left counts as a success: it must not invent a race.
bool includes(Heard set, Heard publication, int& steps);

void forget_publications();

struct Knowledge {
  Heard known = 0;    // what this thread may rely on
  Heard carried = 0;  // what it passes on: that, and its own publications

  void join(Knowledge other) {
    const bool alike = known == carried && other.known == other.carried;
    known = both(known, other.known);
    carried = alike ? known : both(carried, other.carried);
  }
};

}  // namespace gpusim
