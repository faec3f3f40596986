// Finds the declarations of system headers that a program does not need. Reading them is most of a compiler's
// work on a small program, and gpusim-cc has it read each program twice.

#pragma once

#include "outline.h"

namespace gpusim {

// For each token, whether it can be left out. This goes by names alone, in the text as edited. So it keeps
// more than is needed, and where it keeps too little the rest does not compile.
std::vector<bool> unused_tokens(const Source& source, const Outline& outline);

}  // namespace gpusim
