#include "outline.h"

#include <set>

namespace gpusim {
namespace {

void take_keyword(Declaration& declaration, std::string_view word) {
  declaration.marked_host |= word == "__host__";
  declaration.marked_device |= word == "__device__" || word == "__constant__";
  declaration.marked_kernel |= word == "__global__";
  declaration.marked_shared |= word == "__shared__";
}

// Reads one declaration: up to its semicolon, the end of its body, or the brace that opens its scope.
class DeclarationReader {
 public:
  DeclarationReader(const Source& source, size_t first, bool enters_classes)
      : source_(source), enters_classes_(enters_classes), i_(first) {
    found_.first = first;
  }

  Declaration read() {
    for (; found_.end == 0; i_ = source_.next(i_)) {
      const std::string_view word = source_.at(i_);
      if (word.empty() || source_.closes(i_)) {
        found_.end = i_;
      } else if (word == ";" || (word == ":" && source_.is(i_ - 1, {"public", "private", "protected"}))) {
        found_.end = i_ + 1;
      } else if (found_.parameters != 0) {
        after_parameters(word);
      } else {
        before_parameters(word);
      }
    }
    end_declarator();
    return found_;
  }

 private:
  bool takes_parentheses(size_t i) const {
    return source_.is(
        i, {"__attribute__", "__attribute", "alignas", "decltype", "__decltype", "__typeof", "__typeof__",
            "explicit", "requires", "static_assert", "asm", "__asm__", "__asm", "__launch_bounds__"});
  }

  void end_declarator() {
    if (name_ != 0) found_.names.push_back(name_);
    name_ = 0;
    named_ = false;
  }

  void before_parameters(std::string_view word) {
    if (word == ",") {
      if (!in_bases_) end_declarator();
      assigned_ = false;
    } else if (word == "<") {
      if (assigned_ && !source_.token(i_).before.empty()) return;
      if (const size_t close = closing_angle(source_, i_)) i_ = close;
    } else if (assigned_) {
      return;
    } else if (word == "=") {
      assigned_ = true;
      if (found_.initializer == 0) found_.initializer = i_;
    } else if (word == "{") {
      brace();
    } else if (word == "(") {
      parenthesis();
    } else if (source_.is_colon(i_)) {
      in_bases_ = named_ = true;
    } else if (word == "operator") {
      name_ = i_;
      if (source_.at(i_ + 1) == "(") i_ += 2;
      while (!source_.is(i_ + 1, {"(", ";", ""})) ++i_;
      if (source_.at(i_ + 1) == "(") found_.parameters = ++i_;
    } else if (is_space_keyword(word)) {
      take_keyword(found_, word);
    } else if (is_among(word, {"namespace", "class", "struct", "union", "enum"})) {
      if (key_.empty()) key_ = word;
    } else if (source_.is_word(i_) && !named_ && !takes_parentheses(i_) && word != "final") {
      name_ = i_;
    }
  }

  void parenthesis() {
    if (takes_parentheses(i_ - 1) || named_) return;
    if (source_.is(i_ + 1, {"*", "&"})) {  // a pointer to a function or to an array
      for (size_t i = i_ + 1; !source_.is(i, {")", "(", "[", ""}); ++i)
        name_ = source_.is_word(i) ? i : name_;
      named_ = source_.at(name_ + 1) != "(";
    } else if (source_.is_word(i_ + 1) || source_.is(i_ + 1, {")", ":", "[", "."})) {
      if (source_.is_word(i_ - 1) || source_.at(i_ - 1) == ">") found_.parameters = i_;
      if (source_.at(source_.next(i_)) == "(") found_.parameters = source_.next(i_);  // (name)(parameters)
    }
  }

  void brace() {
    if (key_ == "namespace" || source_.at(i_ - 1).starts_with('"') ||
        (enters_classes_ && !key_.empty() && key_ != "enum")) {
      found_.opens_scope = true;
      found_.is_class = !key_.empty() && key_ != "namespace";
      found_.end = i_ + 1;
    } else if (key_.empty() && found_.initializer == 0) {
      found_.initializer = i_;
    }
    key_ = "";
    in_bases_ = named_ = false;
  }

  void after_parameters(std::string_view word) {
    in_bases_ |= source_.is_colon(i_);
    if (word != "{") return take_keyword(found_, word);
    const bool initializes_member = in_bases_ && (source_.is_word(i_ - 1) || source_.at(i_ - 1) == ">");
    const size_t before = source_.at(i_ - 1) == ")" ? source_.previous(i_) - 1 : i_ - 1;
    const bool is_requirement =
        source_.at(before) == "requires" && source_.is(before - 1, {"requires", "&", "|"});
    if (initializes_member || is_requirement) return;
    found_.body = i_;
    found_.end = source_.next(i_);
  }

  const Source& source_;
  bool enters_classes_;
  size_t i_;
  Declaration found_;
  size_t name_ = 0;
  std::string_view key_;
  bool named_ = false, assigned_ = false, in_bases_ = false;
};

// Where the lambda or the block starts that a keyword marks, or 0.
size_t marked_expression(const Source& source, size_t keyword) {
  if (source.at(keyword + 1) == "{") return keyword;
  while (is_space_keyword(source.at(keyword - 1))) --keyword;
  if (source.at(keyword - 1) != "]") return 0;
  const size_t open = source.partner(keyword - 1);
  return source.at(open + 1) == "[" ? 0 : open;
}

std::optional<Declaration> inner_function(const Source& source, size_t keyword) {
  Declaration found{.first = marked_expression(source, keyword)};
  if (found.first == 0) return declaration_around(source, keyword);
  size_t i = found.first;
  for (; !source.is(i, {"{", ";", ""}); i = source.next(i)) take_keyword(found, source.at(i));
  if (source.at(i) != "{") return {};
  found.body = i;
  found.end = source.next(i);
  return found;
}

// As for nvcc, a definition that leaves out its declaration's __device__ is for both sides.
void inherit_marks(const Source& source, std::vector<Declaration>& declarations) {
  std::set<std::string_view> on_device;
  for (Declaration& declaration : declarations) {
    if (declaration.parameters == 0 || declaration.space() == Space::kernel) continue;
    const std::string_view name = source.at(declaration.name());
    if (declaration.body == 0 && declaration.marked_device) on_device.insert(name);
    const bool defined_apart = declaration.body != 0 && !declaration.in_class && !declaration.marked_host;
    if (defined_apart && !declaration.marked_device && on_device.contains(name) &&
        !source.token(declaration.body).file->system) {
      declaration.marked_host = declaration.marked_device = true;
    }
  }
}

}  // namespace

bool is_space_keyword(std::string_view word) {
  return word.starts_with("__") &&
         is_among(word, {"__host__", "__device__", "__global__", "__shared__", "__constant__"});
}

size_t closing_angle(const Source& source, size_t open) {
  int depth = 0;
  for (size_t i = open; !source.is(i, {";", ""}) && !source.closes(i); i = source.next(i)) {
    const std::string_view word = source.at(i);
    const bool compares = source.at(i + 1) == "=" && !source.token(i).before.empty();
    if (word == "{" && !(source.is_word(i - 1) && source.at(i + 1) == "}")) break;
    if (word == "<" && source.is_word(i - 1) && !source.is(i + 1, {"<", "="})) ++depth;
    if (word == ">" && source.at(i - 1) != "-" && !compares) --depth;
    if (depth == 0) return i == open ? 0 : i;
  }
  return 0;
}

std::optional<Declaration> declaration_around(const Source& source, size_t keyword) {
  if (is_space_keyword(source.at(keyword)) && marked_expression(source, keyword) != 0) return {};
  size_t first = keyword;
  while (!source.is(first - 1, {"", ";", "}"}) && !source.opens(first - 1) && !source.is_colon(first - 1))
    first = source.previous(first);
  return DeclarationReader(source, first, false).read();
}

Space Declaration::space() const {
  if (marked_kernel) return Space::kernel;
  return !marked_device ? Space::host : marked_host ? Space::both : Space::device;
}

Outline::Outline(const Source& source) {
  std::vector<bool> is_class{false};
  for (size_t i = 1; i < source.size() - 1; i = declarations.back().end) {
    if (source.closes(i)) {
      source.partner(i);
      if (is_class.size() > 1) is_class.pop_back();
      declarations.push_back({.first = i, .end = i + 1});
    } else {
      declarations.push_back(DeclarationReader(source, i, true).read());
    }
    declarations.back().in_class = is_class.back();
    if (declarations.back().opens_scope) is_class.push_back(declarations.back().is_class);
  }
  inherit_marks(source, declarations);
  for (const Declaration& outer : declarations) {
    if (outer.body != 0) functions.push_back(outer);
    for (size_t i = outer.first; i < outer.end; ++i) {
      if (!source.is(i, {"__host__", "__device__", "__global__"})) continue;
      const std::optional<Declaration> inner = inner_function(source, i);
      if (inner && inner->body != 0 && (functions.empty() || inner->body != functions.back().body) &&
          inner->body != outer.body)
        functions.push_back(*inner);
    }
  }
}

const Declaration* Outline::function_at(size_t i) const {
  const auto outer = std::ranges::upper_bound(declarations, i, {}, &Declaration::first);
  if (outer == declarations.begin()) return nullptr;
  for (auto f = std::ranges::upper_bound(functions, i, {}, &Declaration::first); f != functions.begin();) {
    if ((--f)->holds(i)) return &*f;
    if (f->first < outer[-1].first) break;
  }
  return nullptr;
}

std::vector<size_t> users_device_code(const Source& source, const Outline& outline) {
  std::vector<size_t> tokens;
  size_t done = 0;
  for (const Declaration& function : outline.functions) {
    if (function.space() == Space::host || !source.token(function.body).file->is_users()) continue;
    for (size_t i = std::max(done, function.body); i < function.end; done = ++i) tokens.push_back(i);
  }
  return tokens;
}

Space Outline::space_at(size_t i) const {
  const Declaration* function = function_at(i);
  return function == nullptr ? Space::host : function->space();
}

}  // namespace gpusim
