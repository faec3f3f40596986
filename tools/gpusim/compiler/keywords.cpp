#include "passes.h"

namespace gpusim {
namespace {

void check_kernel(const Source& source, const Outline& outline, size_t keyword) {
  const std::optional<Declaration> kernel = declaration_around(source, keyword);
  if (!kernel || kernel->parameters == 0 || !source.is(kernel->end - 1, {";", "}"}))
    source.fail(keyword, "expected a function after __global__");
  const std::string name(source.at(kernel->name()));
  if (kernel->marked_host || kernel->marked_device)
    source.fail(keyword, "the kernel " + name + " cannot be __host__ or __device__ as well as __global__");
  const auto outer = std::ranges::upper_bound(outline.declarations, keyword, {}, &Declaration::first) - 1;
  if (outer->in_class && source.find(kernel->first, kernel->parameters, "friend") == 0) {
    source.fail(keyword,
                "the kernel " + name +
                    " cannot be a member function. Move it out of the class, and pass it what it needs");
  }
  const auto defines_it_unmarked = [&](const Declaration& other) {
    if (other.marked_kernel || other.in_class || source.at(other.name()) != name) return false;
    size_t i = kernel->parameters, j = other.parameters;
    while (i <= source.partner(kernel->parameters) && source.at(i) == source.at(j)) ++i, ++j;
    return i > source.partner(kernel->parameters) &&
           source.enclosing(other.first) == source.enclosing(kernel->first);
  };
  if (const auto other = std::ranges::find_if(outline.functions, defines_it_unmarked);
      other != outline.functions.end())
    source.fail(other->name(), "the definition of the kernel " + name + " must be marked __global__ too");
  // Any other type of result meets an error where the body returns it.
  for (size_t i = kernel->first; i < kernel->name(); i = source.next(i)) {
    if (source.at(i) == "<") i = std::max(i, closing_angle(source, i));
    if (source.is(
            i, {"int", "unsigned", "long", "short", "char", "bool", "float", "double", "size_t", "*", "&"}))
      source.fail(i, "the kernel " + name + " must return void. Have it write its result through a pointer");
  }
}

bool repeats_dynamic_shared(const Source& source, const Declaration& variable) {
  for (size_t i = variable.first; !source.at(i - 1).empty() && !source.opens(i - 1);) {
    i = source.previous(i);
    if (source.at(i) == source.at(variable.name()) &&
        source.edited(i).find("*const") != std::string_view::npos)
      return true;
  }
  return false;
}

void rewrite_dynamic_shared(Source& source, const Declaration& variable) {
  if (repeats_dynamic_shared(source, variable)) {
    source.cut(variable.first, variable.end - 1);
    return;
  }
  source.edit(source.find(variable.first, variable.name(), "extern")).clear();
  for (const size_t i : variable.names) {
    if (source.at(i + 1) != "[") source.fail(i, "expected an array after extern __shared__");
    const std::string name(source.at(i));
    const size_t after = source.next(i + 1), comma = source.find(after, variable.end, ",");
    source.cut(i + 1, after);
    source.edit(i) = source.at(after) == "[" ? "(*const " + name + ")" : "*const " + name;
    source.edit(comma != 0 ? comma : variable.end - 1)
        .insert(0, " = (decltype(+" + name + "))::gpusim::dynamic_shared");
  }
}

// Without -rdc each file has its own variable, even one that it calls extern.
void keep_to_file(Source& source, const Outline& outline, const Declaration& variable) {
  const auto find = [&](std::string_view word) { return source.find(variable.first, variable.name(), word); };
  if (find("static") != 0 || find("inline") != 0 || source.at(variable.name() - 1) == ":") return;
  const size_t external = find("extern");
  if (external != 0 && (source.at(external + 1).starts_with('"') || source.at(variable.name() + 2) == "]"))
    return;
  // C++ lets no static follow a function's `extern __device__ int name;`.
  for (const Declaration& function : outline.functions) {
    if (function.first > variable.first || !source.token(function.first).file->is_users()) continue;
    for (size_t i = function.body; i < function.end; ++i) {
      if (source.at(i) != "extern") continue;
      const std::optional<Declaration> earlier = declaration_around(source, i);
      if (earlier && source.at(earlier->name()) == source.at(variable.name())) return;
    }
  }
  source.edit(external != 0 ? external : std::max(find("__device__"), find("__constant__"))) = "static";
}

void check_lambdas(const Source& source, const Outline& outline) {
  for (const Declaration& function : outline.functions) {
    if (source.at(function.first) != "[" || source.at(function.first + 1) == "[" || !function.marked_device)
      continue;
    if (outline.space_at(function.first - 1) == Space::host)
      source.fail(function.first, "a __device__ lambda in host code needs the option --extended-lambda");
  }
}

// An empty statement is only a fence for the compiler.
void check_assembly(const Source& source, const Outline& outline, size_t keyword) {
  const Space space = outline.space_at(keyword);
  if (!source.token(keyword).file->is_users() || space == Space::host || space == Space::both) return;
  const size_t open = source.at(keyword + 1) == "(" ? keyword + 1 : keyword + 2;
  if (source.at(open + 1) != R"("")") source.fail(keyword, "inline PTX (asm) is not simulated");
}

void rewrite_variable(Source& source, const Outline& outline, const Dialect& dialect, size_t keyword) {
  const std::optional<Declaration> variable = declaration_around(source, keyword);
  if (!variable || variable->parameters != 0 || variable->names.empty()) return;
  const auto has = [&](std::string_view word) {
    return source.find(variable->first, variable->name(), word) != 0;
  };
  const std::string what =
      std::string(source.at(keyword)) + " variable " + std::string(source.at(variable->name()));
  if (has("template")) source.fail(keyword, "a variable template on the device is not simulated");
  const Declaration* function = outline.function_at(keyword);
  if (function != nullptr && function->space() == Space::host && !has("extern")) {
    source.fail(keyword, "the " + what + " cannot be declared in a host function. Move it " +
                             (variable->marked_shared ? "into the kernel" : "out of all functions"));
  }
  if (!variable->marked_shared && function != nullptr && !has("static") && !has("extern"))
    source.fail(keyword, "the " + what + " cannot be a local variable. Move it out of all functions");
  if (!variable->marked_shared && function == nullptr && !dialect.separate)
    keep_to_file(source, outline, *variable);
  if (source.at(keyword) != "__shared__") return;
  if (variable->initializer != 0) {
    source.fail(keyword, "the " + what +
                             " cannot have an initializer. Have a thread write it, then call __syncthreads");
  }
  if (has("extern")) {
    rewrite_dynamic_shared(source, *variable);
  } else if (!has("static")) {
    source.edit(keyword) = "static";
  }
}

}  // namespace

void rewrite_keywords(Source& source, const Outline& outline, const Dialect& dialect) {
  if (!dialect.extended_lambda) check_lambdas(source, outline);
  for (size_t i = 1; i < source.size(); ++i) {
    const std::string_view word = source.at(i);
    if (is_among(word, {"asm", "__asm", "__asm__"})) check_assembly(source, outline, i);
    if (!word.starts_with("__")) continue;
    if (is_space_keyword(word)) source.edit(i).clear();
    if (word == "__global__") {
      check_kernel(source, outline, i);
    } else if (word == "__shared__" || word == "__device__" || word == "__constant__") {
      rewrite_variable(source, outline, dialect, i);
    } else if (word == "__launch_bounds__" && source.at(i + 1) == "(") {
      source.cut(i, source.next(i + 1));
    } else if (is_among(word, {"__cluster_dims__", "__block_size__"})) {
      source.fail(i, std::string(word) + " is not simulated");
    } else if (word == "__noinline__" && !source.is(i - 1, {"(", ",", ":"})) {
      source.edit(i) = "__attribute__((noinline))";
    } else if (word == "__managed__") {
      source.edit(i).clear();
    }
  }
}

}  // namespace gpusim
