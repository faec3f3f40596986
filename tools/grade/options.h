// grade's command line.

#pragma once

#include <optional>

#include "support/output_file.h"
#include "workshop.h"

namespace grade {

extern const char* const kUsage;

struct Options {
  bool help = false;
  std::vector<fs::path> paths;
  std::vector<const Exercise*> exercises;  // in the catalog's order
  bool files_only = false;                 // no path is a folder or an archive
  bool watch = false;
  bool partial = false;
  std::string deadline;  // as in lateness.h
  bool allow_unconfined = false;
  bool seed_given = false;
  std::vector<std::string> again;  // the students to mark afresh
  std::optional<support::OutputFile> json, csv;
  unsigned jobs = 1;
  Settings settings;
};

// Throws std::invalid_argument. It checks the paths too, so that no mistake shows only after the marking.
Options parse_options(const std::vector<std::string>& arguments);

}  // namespace grade
