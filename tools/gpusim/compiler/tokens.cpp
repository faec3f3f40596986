#include "tokens.h"

#include <algorithm>
#include <charconv>
#include <map>

namespace gpusim {
namespace {

// The length of `text` up to and including `end`, which is looked for from `from`; all of it if there is
// none.
size_t through(std::string_view text, std::string_view end, size_t from) {
  const size_t at = text.find(end, from);
  return at == std::string_view::npos ? text.size() : at + end.size();
}

size_t gap_length(std::string_view text) {
  size_t n = 0;
  while (n < text.size()) {
    const std::string_view rest = text.substr(n);
    if (rest[0] == ' ' || (rest[0] >= '\t' && rest[0] <= '\r')) {
      ++n;
    } else if (rest[0] == '#' || (rest[0] == '/' && rest.starts_with("//"))) {
      n += through(rest, "\n", 1);
    } else if (rest[0] == '/' && rest.starts_with("/*")) {
      n += through(rest, "*/", 2);
    } else {
      break;
    }
  }
  return n;
}

size_t quoted_length(std::string_view text) {
  size_t n = 1;
  while (n < text.size() && text[n] != text[0] && text[n] != '\n') n += text[n] == '\\' ? 2 : 1;
  return std::min(n + 1, text.size());
}

size_t token_length(std::string_view text) {
  if (text.empty()) return 0;
  if (text[0] == '"' || text[0] == '\'') return quoted_length(text);
  if (!in_word(text[0])) return 1;
  size_t n = 1;
  while (n < text.size() && (in_word(text[n]) || (is_digit(text[0]) && text[n] == '\''))) ++n;
  const std::string_view word = text.substr(0, n);
  if (!text.substr(n).starts_with('"') ||
      !(word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R"))
    return n;
  const size_t open = std::min(text.find('(', n), text.size());
  return through(text, ')' + std::string(text.substr(n + 1, open - n - 1)) + '"', open);
}

signed char bracket_of(std::string_view text) {
  const char c = text.empty() ? ' ' : text[0];
  if (c == '(' || c == '[' || c == '{') return 1;
  if (c == ')' || c == ']' || c == '}') return -1;
  return 0;
}

std::string unescaped(std::string_view spelling) {
  std::string name;
  for (size_t i = 0; i < spelling.size(); ++i) {
    const std::string_view octal = spelling.substr(i + 1, 3);
    unsigned code = 0;
    if (spelling[i] != '\\' || octal.empty()) {
      name += spelling[i];
    } else if (std::from_chars(octal.begin(), octal.end(), code, 8).ec == std::errc()) {
      name += static_cast<char>(code);
      i += octal.size();
    } else {
      name += spelling[++i];
    }
  }
  return name;
}

// Follows the lines and the line markers, such as: # 12 "file.h" 1 3
class Position {
 public:
  explicit Position(std::deque<File>& files) : files_(files) { here_.file = file("<input>", false); }

  Token pass(std::string_view before, std::string_view text) {
    std::string_view rest = before;
    for (size_t end = 0; rest != " " && (end = rest.find('\n')) != std::string_view::npos;
         rest.remove_prefix(end + 1)) {
      ++here_.line;
      if (rest.starts_with("# ")) take_marker(rest.substr(0, end));
    }
    const Token token{before, text, here_.file, here_.line, here_.quiet, bracket_of(text)};
    if (text.ends_with('"')) here_.line += std::ranges::count(text, '\n');
    return token;
  }

 private:
  void take_marker(std::string_view marker) {
    const size_t open = marker.find('"'), close = marker.rfind('"');
    if (open == close) return;
    std::from_chars(marker.data() + 2, marker.data() + open, here_.line);
    here_.quiet = marker.find('3', close) != std::string_view::npos;
    here_.file = file(marker.substr(open + 1, close - open - 1), here_.quiet);
  }

  // Only a file's first marker tells its kind: g++ also flags what a system header's macro expands to.
  const File* file(std::string_view spelling, bool system) {
    const File*& known = known_[spelling];
    if (known != nullptr) return known;
    const bool own = spelling.find("lib/gpusim/include/") != std::string_view::npos;
    return known = &files_.emplace_back(File{spelling, unescaped(spelling), system && !own, own});
  }

  std::deque<File>& files_;
  std::map<std::string_view, const File*> known_;
  Token here_;
};

}  // namespace

bool Token::is_word() const { return !text.empty() && in_word(text[0]) && !is_digit(text[0]); }

std::string Token::pragmas() const {
  std::string lines;
  if (before.size() <= 1) return lines;
  for (size_t at = 0; (at = before.find("#pragma", at)) != std::string_view::npos; ++at)
    lines.append("\n").append(before.substr(at, before.find('\n', at) - at));
  return lines;
}

std::vector<Token> tokenize(std::string_view source, std::deque<File>& files) {
  Position position(files);
  std::vector<Token> tokens{position.pass("", "")};
  tokens.reserve(source.size() / 4);
  do {
    const size_t gap = gap_length(source);
    const size_t length = token_length(source.substr(gap));
    tokens.push_back(position.pass(source.substr(0, gap), source.substr(gap, length)));
    source.remove_prefix(gap + length);
  } while (!tokens.back().text.empty());
  return tokens;
}

}  // namespace gpusim
