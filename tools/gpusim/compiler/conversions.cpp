#include "passes.h"

namespace gpusim {
namespace {

// The end of the integer type that starts here, or 0.
size_t integer_type_end(const Source& source, size_t first) {
  if (source.at(first) == "std" && source.at(first + 1) == ":") first += 3;
  size_t end = first;
  while (is_integer_word(source.at(end))) ++end;
  return end == first ? 0 : end;
}

bool starts_expression(const Source& source, size_t i) {
  return source.at(i - 1) == "return" ||
         !(source.is_word(i - 1) || source.is(i - 1, {")", "]", ";", "{", "}"}) ||
           (source.at(i - 1) == ">" && source.token(i).before.empty()));
}

bool starts_primary(const Source& source, size_t i) {
  return source.is_word(i) || source.is(i, {"(", "."}) || source.is_number(i);
}

// The end of a cast's operand, or 0 if it takes more than tokens to tell.
size_t operand_end(const Source& source, size_t i) {
  while (source.is(i, {"-", "+", "*"})) ++i;
  if (!starts_primary(source, i) || source.is(i, {"sizeof", "const", "noexcept"}) ||
      source.at(i).ends_with("_cast"))
    return 0;
  for (;;) {
    if (source.at(i) == "(" && (source.is_word(i + 1) || source.at(i + 1) == ":")) {
      const size_t after = source.next(i);
      const bool may_be_type =
          source.is(after - 2, {"*", "&", ">"}) || after == i + 3 || source.is_word(i + 2);
      if (source.is_word(after) || source.is_number(after)) {  // it is another cast
        i = after;
        continue;
      }
      if (may_be_type && source.is(after, {"-", "+", "*", "&", "!", "~", ":"})) return 0;
    }
    if (source.is_number(i) && (source.at(i).ends_with('e') || source.at(i).ends_with('E'))) return 0;
    i = source.next(i);
    while (source.is(i, {"(", "["})) i = source.next(i);
    if (source.at(i) == "." && starts_primary(source, i + 1)) {
      ++i;
    } else if ((source.at(i) == "-" && source.at(i + 1) == ">") ||
               (source.at(i) == ":" && source.at(i + 1) == ":")) {
      i += 2;
    } else if (!source.is_number(i)) {
      const bool goes_on = source.is(i, {"<", "{", "."}) || source.is_word(i) ||
                           (source.is(i, {"+", "-"}) && source.at(i + 1) == source.at(i));
      return goes_on ? 0 : i;
    }
  }
}

void convert(Source& source, size_t type, size_t type_end, size_t first, size_t end) {
  if (end == 0 || end == first) return;
  std::string call = " ::gpusim::convert<";
  for (size_t i = type; i < type_end; ++i)
    call.append(source.token(i).before.empty() ? "" : " ").append(source.at(i));
  source.edit(first - 1) += call + ">((";
  source.edit(end).insert(0, "))");
}

}  // namespace

bool is_integer_word(std::string_view word) {
  return is_among(word, {"int", "unsigned", "signed", "long", "short", "char", "size_t", "uint", "uchar",
                         "ushort", "ulong", "int8_t", "int16_t", "int32_t", "int64_t", "uint8_t", "uint16_t",
                         "uint32_t", "uint64_t"});
}

void check_pointer_casts(Source& source, const Outline& outline) {
  for (size_t star = 1; star < source.size(); ++star) {
    if (source.at(star) != "*" || !source.is(star + 1, {")", ">"}) || source.edited(star) != "*" ||
        !source.token(star).file->is_users() || !source.is_word(star - 1) ||
        is_integer_word(source.at(star - 1)) ||
        source.is(star - 1, {"void", "float", "double", "const", "operator"}) ||
        outline.function_at(star) == nullptr)
      continue;
    size_t first = star - 2, end = 0;
    while (source.is(first, {"const", "volatile"})) --first;
    if (source.at(first - 1) == "reinterpret_cast") {
      --first;
      end = source.next(star + 2);
    } else if (source.at(first) == "(" && starts_expression(source, first)) {
      end = operand_end(source, star + (source.at(star + 2) == "&" ? 3 : 2));
    }
    if (end == 0) continue;
    size_t before = first - 1, after = end;
    while (source.at(before) == "(" && source.at(after) == ")") --before, ++after;
    const bool is_followed =
        source.at(before) == "*" || (source.at(after) == "[" && source.at(before) != "&");
    source.edit(first).insert(
        0, is_followed ? " ::gpusim::checked_cast<true>(" : " ::gpusim::checked_cast<false>(");
    source.edit(end - 1) += ')';
  }
}

void saturate_casts(Source& source, const Outline& outline) {
  for (const size_t i : users_device_code(source, outline)) {
    const size_t end = integer_type_end(source, i);
    if (end == 0 || is_integer_word(source.at(i - 1)) || source.at(i - 1) == ":") continue;
    if (source.at(i - 2) == "static_cast" && source.at(end) == ">" && source.at(end + 1) == "(") {
      convert(source, i, end, end + 2, source.partner(end + 1));
    } else if (source.at(i - 1) == "(" && source.at(end) == ")" && starts_expression(source, i - 1)) {
      convert(source, i, end, end + 1, operand_end(source, end + 1));
    } else if (source.at(end) == "(" && source.is(i - 1, {"=", "return", "[", "+", "-", "*", "/"}) &&
               source.at(i - 3) != "using") {
      convert(source, i, end, end + 1, source.partner(end));
    }
  }
}

}  // namespace gpusim
