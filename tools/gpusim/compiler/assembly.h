// Reads who uses what from the compiler's unoptimized assembly, in which every name has been resolved.

#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gpusim {

struct Use {
  std::string symbol;
  size_t line;
  bool is_call;
  bool takes_address;  // certainly; AArch64 does not show it
};

struct Symbol {
  bool is_function = false;
  bool read_only = false;
  size_t bytes = 0;
  size_t line = 0;  // where a function starts
  std::vector<Use> uses;
};

// The symbols that are defined, by their mangled names. Knows x86-64 and AArch64.
std::map<std::string, Symbol> read_assembly(std::string_view assembly);

struct Name {
  explicit Name(const std::string& symbol);

  std::string qualified;  // without template arguments or parameters: std::vector::size
  std::string last;       // size
  bool is_template = false;
  bool is_lambda = false;
  bool is_special =
      false;  // a constructor, a destructor or an assignment, which the compiler may have written
};

}  // namespace gpusim
