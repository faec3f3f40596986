// Holds a program to CUDA's rules of what host code and device code may use. Tokens cannot tell what a name
// means, so the C++ compiler is asked: it compiles a probe, and its assembly shows what each function uses.

#pragma once

#include "dialect.h"
#include "outline.h"

namespace gpusim {

// The source as edited so far, with each token's number for a line number, and with nothing inlined.
std::string probe_text(const Source& source, const Outline& outline, const std::map<size_t, size_t>& launches,
                       const std::vector<bool>& left_out);

struct ProbeResult {
  std::string assembly;  // unoptimized, with line numbers
  std::string warnings;  // from -Wvla
};

// Throws a Refusal that lists every fault.
void check_spaces(const Source& source, const Outline& outline, const std::map<size_t, size_t>& launches,
                  const ProbeResult& probe, const Dialect& dialect);

}  // namespace gpusim
