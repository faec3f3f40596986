#include "passes.h"

namespace gpusim {
namespace {

// Where an attribute may stand in a function's head, or 0 if tokens cannot tell.
size_t place_for_attribute(const Source& source, const Declaration& function) {
  size_t i = function.first;
  while (i > 0 && source.at(i) == "template") {
    const size_t close = closing_angle(source, i + 1);
    i = close == 0 ? 0 : close + 1;
  }
  while (source.at(i) == "[") i = source.next(i);
  return source.is(i, {"requires", "extern", "catch", "__extension__"}) || !source.is_word(i) ? 0 : i;
}

}  // namespace

void spare_host_functions(Source& source, const Outline& outline, const Dialect& dialect) {
  for (auto function = outline.functions.begin(); function != outline.functions.end(); ++function) {
    const bool holds_device_code =
        function + 1 != outline.functions.end() && function->holds(function[1].first);
    if (function->space() != Space::host || function->parameters == 0 || holds_device_code ||
        source.token(function->first).file->own)
      continue;
    if (dialect.relaxed_constexpr && source.find(function->first, function->parameters, "constexpr") != 0)
      continue;
    if (const size_t i = place_for_attribute(source, *function))
      source.edit(i).insert(0, R"( __attribute__((no_sanitize("alignment", "bounds", "object-size"))) )");
  }
}

}  // namespace gpusim
