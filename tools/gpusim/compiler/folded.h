// Finds what device code uses of the host's, where the C++ compiler works the value out and so leaves no
// trace in its assembly. Only tokens can tell, so a name that may mean something else gets the benefit of the
// doubt.

#pragma once

#include "outline.h"

namespace gpusim {

using DeclaredNames = std::multimap<std::string_view, const Declaration*>;

struct FoldedUse {
  size_t token;
  std::string name;
  bool is_call;  // of a constexpr function, or else it reads a constant
};

std::vector<FoldedUse> folded_uses(const Source& source, const Outline& outline,
                                   const DeclaredNames& declared, const Declaration& function);

}  // namespace gpusim
