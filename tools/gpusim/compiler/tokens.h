// Splits preprocessed C++ into just enough tokens for the rewriter.

#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace gpusim {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool in_word(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

// A file that the preprocessor's line markers name.
struct File {
  std::string_view spelling;  // as in the marker, with its escapes
  std::string name;
  bool system = false;
  bool own = false;  // one of the simulator's headers

  bool is_users() const { return !system && !own; }
};

// A word, a number, a whole literal or one character of punctuation. Both views point into the source.
struct Token {
  std::string_view before;  // the white space, comments and # lines since the previous token
  std::string_view text;
  const File* file = nullptr;
  unsigned line = 1;
  bool quiet = false;       // the compiler takes it for a system header's, and does not warn
  signed char bracket = 0;  // 1 if it is one that opens, and -1 if it closes

  bool is_word() const;
  std::string pragmas() const;  // those before it, each after a line break
};

// The first token is empty. So is the last, which holds what trails the source. Tokens point into `files`.
std::vector<Token> tokenize(std::string_view source, std::deque<File>& files);

}  // namespace gpusim
