#include "unused.h"

#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace gpusim {
namespace {

using Names = std::vector<std::string_view>;

// The language uses these without a program naming them.
constexpr std::string_view kImplicit =
    "initializer_list type_info begin end get tuple_size tuple_element strong_ordering weak_ordering "
    "partial_ordering align_val_t destroying_delete_t byte coroutine_traits coroutine_handle "
    "source_location __impl";

// Whether what follows a class's closing brace declares nothing more.
bool ends_class(const Source& source, size_t i) {
  return source.at(source.at(i) == "__attribute__" ? source.next(i + 1) : i) == ";";
}

// Says which declarations a program may do without, and which others they are of no use without.
class Library {
 public:
  Library(const Source& source, const Outline& outline) : source_(source) {
    std::unordered_set<size_t> after_classes;  // where their variables are declared
    for (const Declaration& declaration : outline.declarations) {
      if (declaration.is_class) after_classes.insert(source.next(declaration.end - 1));
      optional.push_back(!after_classes.contains(declaration.first) && is_optional(declaration));
      if (declaration.in_class || !optional.back()) continue;
      if (declaration.is_class || source.is(declaration.name() - 1, {"class", "struct"}))
        classes_.insert(source.at(declaration.name()));
      if (declaration.parameters == 0) types_.insert(source.at(declaration.name()));
    }
  }

  std::vector<bool> optional;  // for each declaration

  // Of an optional declaration outside any class.
  Names types_needed_by(const Declaration& declaration) const {
    const size_t name = declaration.name();
    Names names;
    if (source_.at(declaration.first) == "extern" && source_.at(declaration.first + 1) == "template") {
      for (size_t i = declaration.first; i < declaration.end; ++i) {
        // A program can use an ostream and name only basic_ostream.
        const auto basic = classes_.find("basic_" + std::string(source_.at(i)));
        if (types_.contains(source_.at(i))) names.push_back(basic != classes_.end() ? *basic : source_.at(i));
      }
    } else if (source_.at(name) == "operator" &&  // libstdc++ has two that seem to take any type
               has(declaration.first, name,
                   {"__rvalue_stream_insertion_t", "__rvalue_stream_extraction_t"})) {
      names.emplace_back("ios_base");
    } else if (const size_t owner = owner_of(declaration)) {
      names.push_back(source_.at(owner));
    } else if (declaration.parameters == 0) {
      if (source_.at(name + 1) == "<") add_classes(name + 2, closing_angle(source_, name + 1), true, names);
    } else {
      add_classes(declaration.parameters + 1, source_.partner(declaration.parameters),
                  source_.at(declaration.first) != "template" && source_.at(name) == "operator", names);
    }
    return names;
  }

 private:
  // Whether it lies in a system header or one of ours, and adds neither code nor data unless it is named.
  bool is_optional(const Declaration& declaration) const {
    const size_t first = declaration.first, name = declaration.name();
    const auto is_in_header = [&](size_t i) { return source_.token(i).quiet || source_.token(i).file->own; };
    const auto starts_with = [&](std::initializer_list<std::string_view> words) {
      return has(first, name, words);
    };
    if (declaration.names.size() != 1 || !is_in_header(name) || !is_in_header(declaration.end - 1) ||
        starts_with({"enum", "namespace", "virtual"}) ||
        has(first, declaration.body != 0 ? declaration.body : declaration.end,
            {"used", "__used__", "constructor", "__constructor__", "destructor", "__destructor__"}))
      return false;
    if (declaration.opens_scope)
      return declaration.is_class && ends_class(source_, source_.next(declaration.end - 1));
    if (starts_with({"typedef", "using", "constexpr", "friend"})) return true;
    const bool is_of_template = source_.at(name - 1) == ":" && source_.at(name - 3) == ">";
    if (declaration.parameters != 0 &&
        (declaration.in_class || is_of_template || starts_with({"inline", "__inline", "__inline__"})))
      return true;
    if (declaration.in_class) return false;
    const bool only_declares = declaration.body == 0 && declaration.initializer == 0;
    if (source_.at(first) == "template")
      return source_.at(first + 1) == "<" && (source_.at(first + 2) != ">" || only_declares);
    return only_declares && (declaration.parameters != 0 || starts_with({"extern"}) ||
                             source_.is(name - 1, {"class", "struct"}));
  }

  bool has(size_t first, size_t end, std::initializer_list<std::string_view> words) const {
    while (first < end && !source_.is(first, words)) ++first;
    return first < end;
  }

  // The class of a member that is defined outside it, or 0.
  size_t owner_of(const Declaration& member) const {
    const size_t colons = member.name() - (source_.at(member.name() - 1) == "~" ? 3 : 2);
    for (size_t i = member.first; i < colons && source_.at(colons) == ":"; ++i) {
      const size_t last = source_.at(i + 1) == "<" ? closing_angle(source_, i + 1) : i;
      if (last + 1 == colons && classes_.contains(source_.at(i))) return i;
    }
    return 0;
  }

  // The classes in a list of parameters or arguments, without which nothing matches the list. Unless `all`
  // count, it is only those that no argument could be converted to: what is deduced, or is not const.
  void add_classes(size_t first, size_t end, bool all, Names& names) const {
    for (size_t i = first; i < end && source_.at(i) != "="; i = source_.next(i)) {
      const size_t word = i;
      if (source_.at(i + 1) == "<") i = std::max(i, closing_angle(source_, i + 1));
      const bool is_deduced =
          i > word && (source_.at(word + 2).starts_with('_') || source_.at(i - 1).starts_with('_'));
      const bool is_changed =
          source_.at(i + 1) == "&" && source_.is(word - 1, {"(", ","}) && source_.at(i + 2) != "&";
      if (classes_.contains(source_.at(word)) && source_.at(i + 1) != ":" &&
          (all || is_deduced || is_changed))
        names.push_back(source_.at(word));
    }
  }

  const Source& source_;
  std::unordered_set<std::string_view> classes_, types_;
};

// Keeps a declaration once all that it waits for has come, which puts its own words in use.
class Search {
 public:
  Search(const Source& source, const Outline& outline)
      : source_(source), declarations_(outline.declarations), parts_(declarations_.size()) {
    const Library library(source, outline);
    std::vector<size_t> scopes;
    for (size_t part = 0; part < parts_.size(); ++part) {
      const Declaration& declaration = declarations_[part];
      if (!scopes.empty()) place(part, scopes.back());
      if (library.optional[part]) add_conditions(part, library);
      if (parts_[part].awaited == 0) ready_.push_back(part);
      const size_t key = source.find(declaration.first, declaration.name(), "namespace");
      if (key != 0) add_namespace(part, key);
      if (declaration.opens_scope) scopes.push_back(part);
      if (!source.closes(declaration.first) || scopes.empty()) continue;
      if (ends_class(source, declaration.end)) wait(part + 1, parts_[scopes.back()].inside);
      scopes.pop_back();
    }
  }

  std::vector<bool> unused_tokens() {
    std::vector<bool> unused(source_.size(), true);
    use_words_in(kImplicit, [](const Naming& naming) { return naming.home.empty() || naming.home == "std"; });
    while (!ready_.empty()) {
      const size_t part = ready_.back();
      ready_.pop_back();
      const Declaration& declaration = declarations_[part];
      for (size_t i = declaration.first; i < declaration.end; ++i) unused[i] = false;
      use_words_of(part);
      release(parts_[part].inside);
      if (!declaration.in_class && declaration.parameters == 0)
        release(waiting_for_type_[source_.at(declaration.name())]);
    }
    return unused;
  }

 private:
  using Waiting = std::vector<size_t>;
  using QualifiedName = std::pair<std::string_view, std::string_view>;

  struct Part {
    size_t awaited = 0;
    bool needs_types = false;
    Waiting inside;    // or of no use without it
    Names namespaces;  // around it, but for those that are inline
  };

  // A declaration that waits for its name to be used.
  struct Naming {
    size_t part;
    std::string_view home;  // its namespace; empty if the name counts wherever it stands
    bool is_function;
    bool is_global;
    bool is_suffix = false;  // of a literal
  };

  void wait(size_t part, Waiting& waiting) {
    waiting.push_back(part);
    ++parts_[part].awaited;
  }

  void supply(size_t part) {
    if (parts_[part].awaited == 0) return;  // it was insisted on
    if (--parts_[part].awaited == 0) ready_.push_back(part);
  }

  void release(Waiting& waiting) {
    for (const size_t part : std::exchange(waiting, {})) supply(part);
  }

  void place(size_t part, size_t scope) {
    wait(part, parts_[scope].inside);
    parts_[part].namespaces = parts_[scope].namespaces;
  }

  void add_namespace(size_t part, size_t key) {
    const Declaration& declaration = declarations_[part];
    if (!declaration.opens_scope) {  // a using-directive or an alias
      in_sight_.insert(source_.at(declaration.end - 2));
    } else if (source_.at(key - 1) == "inline") {
      inline_.insert(source_.at(declaration.name()));
    } else if (!inline_.contains(source_.at(declaration.name()))) {
      for (size_t i = key + 1; i <= declaration.name(); i += 3)
        parts_[part].namespaces.push_back(source_.at(i));
    }
  }

  void add_conditions(size_t part, const Library& library) {
    const Declaration& declaration = declarations_[part];
    size_t name = declaration.name();
    const Names& around = parts_[part].namespaces;
    const bool is_member = declaration.in_class ||
                           (source_.is(name - 1, {":", "~"}) && source_.at(declaration.first) != "using");
    Naming naming{part, is_member || around.empty() ? "" : around.back(), declaration.parameters != 0,
                  !is_member && around.empty()};
    if (!declaration.in_class) {
      const Names types = library.types_needed_by(declaration);
      for (const std::string_view type : types) wait(part, waiting_for_type_[type]);
      parts_[part].needs_types = !types.empty();
    }
    if (source_.at(name) == "operator") {
      if (source_.at(name + 1) != "\"\"") return;
      name += 2;
      naming.is_suffix = true;
    }
    if (naming.is_function && !naming.home.empty()) {
      size_t& plainest = plainest_overloads_.try_emplace({naming.home, source_.at(name)}, part).first->second;
      if (parts_[plainest].needs_types && !parts_[part].needs_types) plainest = part;
    } else if (source_.at(declaration.first) == "using") {
      const auto used = plainest_overloads_.find({source_.at(name - 3), source_.at(name)});
      if (used != plainest_overloads_.end() && parts_[used->second].needs_types)
        wait(part, parts_[used->second].inside);
    }
    namings_[source_.at(name)].push_back(naming);
    ++parts_[part].awaited;
  }

  // A name in a namespace is meant only where that is in sight, or by a call, whose arguments may lead there.
  void use_words_of(size_t part) {
    const Declaration& declaration = declarations_[part];
    Names around = parts_[part].namespaces;
    const bool is_enum = source_.at(declaration.first) == "enum";
    const bool declares_anew = source_.find(declaration.first, declaration.name(), "friend") == 0 &&
                               source_.at(declaration.first) != "using" && declaration.parameters != 0;
    for (size_t i = declaration.first; i < declaration.end; ++i) {
      if (source_.at(i) == "namespace" && !declaration.opens_scope)
        around.push_back(source_.at(source_.find(i, declaration.end, ";") - 1));
      const std::string_view text = source_.edited(i);
      if (source_.at(i).ends_with('"') && text == source_.at(i)) continue;
      if (is_enum && source_.is(i - 1, {"{", ","})) continue;
      const bool is_qualified = source_.at(i - 1) == ":" && source_.at(i - 2) == ":";
      if (is_qualified && source_.is_word(i)) insist_on({source_.at(i - 3), source_.at(i)});
      use_words_in(text, [&](const Naming& naming) {
        if (naming.is_suffix) return source_.is_number(i) || source_.at(i - 1).ends_with('"');
        if (text != source_.at(i)) return true;
        const bool is_declared_here = declares_anew && i == declaration.name() && !is_qualified;
        if (naming.is_global)
          return is_declared_here ? around.empty() && !declaration.in_class
                                  : !(is_qualified && source_.at(i - 3) == "std");
        if (naming.home.empty()) return true;
        if (is_declared_here) return !declaration.in_class && !around.empty() && naming.home == around.back();
        if (naming.is_function &&
            (source_.at(i - 1) == "." || (declaration.in_class && i == declaration.name())))
          return false;
        return in_sight_.contains(naming.home) || std::ranges::count(around, naming.home) > 0 ||
               (is_qualified ? source_.at(i - 3) == naming.home
                             : naming.is_function && source_.is(i + 1, {"(", "<"}));
      });
    }
  }

  // A qualified name must be declared, even where it is never called.
  void insist_on(const QualifiedName& name) {
    const auto one = plainest_overloads_.find(name);
    if (one != plainest_overloads_.end() && std::exchange(parts_[one->second].awaited, 0) > 0)
      ready_.push_back(one->second);
  }

  // The suffix of a number such as 5ms is a word too.
  void use_words_in(std::string_view text, const auto& may_mean) {
    for (const char* at = text.begin(); at != text.end();) {
      const char* const first =
          std::find_if(at, text.end(), [](char c) { return in_word(c) && !is_digit(c); });
      at = std::find_if_not(first, text.end(), in_word);
      const auto named = first == at ? namings_.end() : namings_.find({first, at});
      if (named == namings_.end()) continue;
      std::erase_if(named->second, [&](const Naming& naming) {
        if (!may_mean(naming)) return false;
        supply(naming.part);
        return true;
      });
    }
  }

  const Source& source_;
  const std::vector<Declaration>& declarations_;
  std::vector<Part> parts_;  // one for each declaration
  std::unordered_map<std::string_view, std::vector<Naming>> namings_;
  std::unordered_map<std::string_view, Waiting> waiting_for_type_;
  std::map<QualifiedName, size_t> plainest_overloads_;
  std::unordered_set<std::string_view> in_sight_, inline_;  // namespaces
  std::vector<size_t> ready_;
};

}  // namespace

std::vector<bool> unused_tokens(const Source& source, const Outline& outline) {
  return Search(source, outline).unused_tokens();
}

}  // namespace gpusim
