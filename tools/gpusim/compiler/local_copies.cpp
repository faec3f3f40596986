#include "passes.h"

namespace gpusim {
namespace {

// The end of a name with subscripts and members, such as rows[i].x, or 0 if there is no subscript.
size_t end_of_element(const Source& source, size_t name) {
  if (!source.is_word(name) || source.is(name, {"auto", "return", "else", "do", "delete", "throw", "this"}))
    return 0;
  bool has_subscript = false;
  size_t i = name + 1;
  while (source.is(i, {"[", "."})) {
    has_subscript |= source.at(i) == "[";
    i = source.at(i) == "[" ? source.next(i) : i + 2;
  }
  return has_subscript ? i : 0;
}

}  // namespace

void expose_local_copies(Source& source, const Outline& outline) {
  for (const Declaration& function : outline.functions) {
    if (!source.token(function.first).file->is_users() ||
        source.find(function.first, function.body, "constexpr") != 0)
      continue;
    for (size_t i = function.body + 1; i < function.end; ++i) {
      if (!source.is(i - 1, {";", "{", "}", ")", "else"}) || !source.token(i).pragmas().empty()) continue;
      const size_t equals = end_of_element(source, i);
      if (source.at(equals) != "=") continue;
      const size_t end = end_of_element(source, equals + 1);
      if (source.at(end) != ";" || outline.function_at(i) != &function || outline.space_at(i) != Space::host)
        continue;
      size_t last = equals - 1;
      while (source.at(last) != "]") --last;  // a member may be a bit-field, which has no address
      source.edit(i).insert(0, " ::gpusim::expose(");
      source.edit(last) += ')';
    }
  }
}

}  // namespace gpusim
