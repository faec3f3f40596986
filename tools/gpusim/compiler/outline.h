// Where a source's declarations and function bodies lie, and how they are marked. It resolves no name.

#pragma once

#include <optional>

#include "source.h"

namespace gpusim {

enum class Space { host, device, both, kernel };

struct Declaration {
  size_t first = 0, end = 0;
  std::vector<size_t> names{};
  size_t parameters = 0;   // a function's (
  size_t body = 0;         // its {
  size_t initializer = 0;  // the first variable's = or {
  bool opens_scope = false, is_class = false, in_class = false;
  bool marked_host = false, marked_device = false, marked_kernel = false, marked_shared = false;

  size_t name() const { return names.empty() ? 0 : names[0]; }
  bool holds(size_t i) const { return first <= i && i < end; }
  Space space() const;
};

struct Outline {
  explicit Outline(const Source& source);

  // They cover the source in order. The head of a namespace or a class is one, and its closing brace another.
  std::vector<Declaration> declarations;
  // Those with a body, and what is marked inside them: lambdas, local classes' functions and blocks.
  std::vector<Declaration> functions;

  const Declaration* function_at(size_t i) const;  // the innermost, or null
  Space space_at(size_t i) const;
};

// Each token, once, of the bodies that the program has written for the device.
std::vector<size_t> users_device_code(const Source& source, const Outline& outline);

bool is_space_keyword(std::string_view word);

// The declaration that the keyword is part of, unless it marks a lambda or a block.
std::optional<Declaration> declaration_around(const Source& source, size_t keyword);

// The > that closes a <, or 0 if that is a comparison.
size_t closing_angle(const Source& source, size_t open);

}  // namespace gpusim
