#include "source.h"

namespace gpusim {
namespace {

// An unrolled loop would look to the time model like vector accesses, and g++ does not know the pragma.
void append_without_unroll(std::string& out, std::string_view gap) {
  for (size_t at = 0; (at = gap.find("#pragma unroll")) != std::string_view::npos;) {
    out += gap.substr(0, at);
    gap.remove_prefix(std::min(gap.find('\n', at), gap.size()));
  }
  out += gap;
}

}  // namespace

Source::Source(std::string text)
    : text_(std::move(text)), tokens_(tokenize(text_, files_)), last_(size() - 1), partners_(size()) {
  std::vector<size_t> open;
  for (size_t i = 0; i < size(); ++i) {
    if (opens(i)) open.push_back(i);
    if (!closes(i)) continue;
    // Braces outrank the others, so that a forgotten parenthesis is the one that is blamed.
    const std::string_view wanted = at(i) == "}" ? "{" : at(i) == ")" ? "(" : "[";
    while (wanted == "{" && !open.empty() && at(open.back()) != wanted) open.pop_back();
    if (open.empty() || at(open.back()) != wanted) continue;
    partners_[i] = open.back();
    partners_[open.back()] = i;
    open.pop_back();
  }
}

size_t Source::partner(size_t bracket) const {
  if (partners_[bracket] == 0) fail(bracket, "this '" + std::string(at(bracket)) + "' has no partner");
  return partners_[bracket];
}

size_t Source::enclosing(size_t i) const {
  while (!at(i - 1).empty() && !opens(i - 1)) i = previous(i);
  return i - 1;
}

size_t Source::find(size_t first, size_t end, std::string_view word) const {
  for (size_t i = first; i < end; i = next(i)) {
    if (at(i) == word) return i;
  }
  return 0;
}

std::string Source::cut(size_t first, size_t end) {
  std::string text;
  for (size_t i = first; i < end; ++i) {
    if (at(i).find('\n') != std::string_view::npos) fail(i, "a literal here must stay on one line");
    text += (token(i).before.empty() ? "" : " ") + edit(i);
    edit(i).clear();
  }
  return text;
}

std::string_view Source::edited(size_t i) const {
  const auto edit = edits_.find(i);
  return edit == edits_.end() ? at(i) : edit->second;
}

std::string Source::text(const std::vector<bool>& left_out) const {
  std::string out;
  for (size_t i = 0; i < size(); ++i) {
    if (!token(i).before.empty()) append_without_unroll(out, token(i).before);
    if (left_out.empty() || !left_out[i]) out += edited(i);
  }
  return out;
}

std::string Source::error(size_t i, const std::string& message) const {
  return place(i) + ": error: " + message;
}

std::string line_marker(size_t line, std::string_view file, bool quiet) {
  return std::string("\n# ").append(std::to_string(line)).append(" \"").append(file) +
         (quiet ? "\" 3\n" : "\"\n");
}

}  // namespace gpusim
