#include "passes.h"

namespace gpusim {

void spare_addresses(Source& source, const Outline& outline) {
  for (const size_t i : users_device_code(source, outline)) {
    if (source.at(i) != "&" || !source.is_word(i + 1)) continue;
    const bool follows_cast = source.at(i - 1) == ")" && source.at(i - 2) == "*";
    if (!follows_cast && !source.is(i - 1, {"(", ",", "=", "?", ":", "{", "*", "return"})) continue;
    for (size_t open = i + 2; source.at(open) == "[" && source.at(open + 1) != "[";
         open = source.next(open)) {
      source.edit(i) += " ::gpusim::unbounded(";
      source.edit(open).insert(0, ")");
    }
  }
}

}  // namespace gpusim
