#include "passes.h"

namespace gpusim {
namespace {

// Two words in a row start a declaration, unless the first is one of these.
bool starts_declaration(const Source& source, size_t i) {
  return source.is_word(i) && source.is_word(i + 1) &&
         !source.is(i, {"return", "goto", "else", "do", "if", "case", "new", "delete", "throw", "sizeof",
                        "not", "using", "namespace", "struct", "class", "union", "enum"});
}

// Whether a statement may start here, rather than a member of a local class or a part of a for.
bool starts_statement(const Source& source, const Outline& outline, size_t i) {
  if (!source.is(i - 1, {";", "{", "}"}) && !source.is_colon(i - 1)) return false;
  const size_t brace = source.enclosing(i);
  if (brace == outline.function_at(i)->body) return true;
  for (size_t head = brace; !source.is(head - 1, {";", "{", "}", ""}); head = source.previous(head)) {
    if (source.is(head - 1, {"struct", "class", "union"})) return false;
  }
  return source.at(brace) == "{";
}

// Another function may be the one to set it, and then the compiler could not drop the call.
bool has_address_taken(const Source& source, size_t name) {
  for (size_t i = name + 1, end = source.partner(source.enclosing(name)); i < end; ++i) {
    if (source.at(i) == source.at(name) && source.at(i - 1) == "&" && source.is(i - 2, {"(", ",", "=", ")"}))
      return true;
  }
  return false;
}

// Whether that is the name of a variable or an array that is declared without a value.
bool is_left_unset(const Source& source, size_t name) {
  if (!source.is_word(name) || !(source.at(name - 1) == "," || source.is_word(name - 1))) return false;
  size_t end = name + 1;
  while (source.at(end) == "[") end = source.next(end);
  return source.is(end, {",", ";"}) && (end > name + 1 || !has_address_taken(source, name));
}

}  // namespace

void mark_unset_locals(Source& source, const Outline& outline) {
  size_t done = 0;
  for (const Declaration& function : outline.functions) {
    if (function.space() == Space::host || !source.token(function.body).file->is_users() ||
        source.find(function.first, function.body, "constexpr") != 0)
      continue;
    for (size_t i = std::max(done, function.body); i < function.end; done = ++i) {
      const bool starts_for = source.at(i - 1) == "(" && source.at(i - 2) == "for";
      if (!starts_declaration(source, i) || !(starts_for || starts_statement(source, outline, i))) continue;
      std::string marks;
      size_t end = i;
      // After a <, tokens cannot tell what a comma parts.
      for (bool is_plain = true; source.at(end) != ";" && !source.closes(end); end = source.next(end)) {
        if (source.is(end, {"<", "{", "static", "extern", "typedef", "const", "volatile", "__shared__"}) &&
            source.at(end - 1) != "=")
          is_plain = false;
        if (is_plain && end > i && is_left_unset(source, end))
          marks.append(marks.empty() ? "" : ", ").append("::gpusim::leave_unset(").append(source.at(end)) +=
              ')';
      }
      if (marks.empty() || source.at(end) != ";") continue;
      // In a for, only one more variable can follow.
      source.edit(end) = starts_for ? ", *gpusim_unset __attribute__((unused)) = (" + marks + ", nullptr);"
                                    : source.edit(end) + ' ' + marks + ';';
    }
  }
}

}  // namespace gpusim
