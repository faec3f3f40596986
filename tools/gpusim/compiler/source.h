// A preprocessed source as tokens, and the edits that the passes make to it.

#pragma once

#include <algorithm>
#include <map>
#include <stdexcept>

#include "tokens.h"

namespace gpusim {

// The program is at fault. The text is one or more lines of "file.cu:LINE: error: ...".
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Most words that differ do so in their size or their last character, which spares a call.
inline bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  for (const std::string_view one : words) {
    if (one.size() == word.size() && (one.empty() || one.back() == word.back()) && one == word) return true;
  }
  return false;
}

// Tokens are numbered from 1, so 0 stands for none. Past either end they are empty, so that looking around
// needs no care.
class Source {
 public:
  explicit Source(std::string text);
  Source(const Source&) = delete;

  size_t size() const { return tokens_.size(); }
  const std::deque<File>& files() const { return files_; }
  const std::vector<Token>& tokens() const { return tokens_; }
  [[gnu::always_inline]] const Token& token(size_t i) const { return tokens_[std::min(i, last_)]; }
  [[gnu::always_inline]] std::string_view at(size_t i) const { return token(i).text; }
  bool is(size_t i, std::initializer_list<std::string_view> words) const { return is_among(at(i), words); }
  bool is_word(size_t i) const { return token(i).is_word(); }
  bool is_number(size_t i) const { return at(i).find_first_of("0123456789") == 0; }
  bool is_colon(size_t i) const { return at(i) == ":" && at(i - 1) != ":" && at(i + 1) != ":"; }
  bool opens(size_t i) const { return token(i).bracket > 0; }
  bool closes(size_t i) const { return token(i).bracket < 0; }

  size_t partner(size_t bracket) const;  // refuses a bracket that has none
  size_t next(size_t i) const { return (opens(i) ? partner(i) : i) + 1; }
  size_t previous(size_t i) const { return closes(i - 1) ? partner(i - 1) : i - 1; }
  size_t enclosing(size_t i) const;                                    // the opening bracket, or 0
  size_t find(size_t first, size_t end, std::string_view word) const;  // outside brackets, or 0

  std::string& edit(size_t i) { return edits_.try_emplace(i, at(i)).first->second; }
  std::string cut(size_t first, size_t end);  // removes the tokens, and returns them on one line
  std::string_view edited(size_t i) const;
  std::string text(const std::vector<bool>& left_out = {}) const;  // which has a flag for each token

  std::string place(size_t i) const { return token(i).file->name + ':' + std::to_string(token(i).line); }
  std::string error(size_t i, const std::string& message) const;
  [[noreturn]] void fail(size_t i, const std::string& message) const { throw Refusal(error(i, message)); }

 private:
  std::string text_;
  std::deque<File> files_;
  std::vector<Token> tokens_;
  size_t last_;
  std::vector<size_t> partners_;
  std::map<size_t, std::string> edits_;  // what stands in place of a token
};

// The line that makes the compiler take what follows for that line of that file.
std::string line_marker(size_t line, std::string_view file, bool quiet);

}  // namespace gpusim
