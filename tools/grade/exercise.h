// What an exercise is. Each has one file in exercises/, which puts it in the catalog.

#pragma once

#include "judges.h"

namespace grade {

inline constexpr int kFullMarks = 10;  // of every exercise

// A heading in the README of a folder.
struct Section {
  std::string folder;
  std::string heading;
};
using Sections = std::vector<Section>;

inline constexpr const char* k01 = "01_sync_copy";
inline constexpr const char* k02 = "02_pinned";
inline constexpr const char* k03 = "03_streams_breadth";
inline constexpr const char* k04 = "04_streams_depth";
inline constexpr const char* k05 = "05_memcpy2d";
inline constexpr const char* k06 = "06_zero_copy";
inline constexpr const char* k07 = "07_multi_gpu";

struct Technique {
  int marks = 0;  // 0 for a condition: nothing is earned while it fails
  std::string title;
  std::string cards;  // as GPUSIM_DEVICES
  Judge judge;
  Sections reread;
  FindingKinds findings{};  // those of the timeline that bear on this check
  std::string advice{};     // for a usual cause of failure that no finding names
};

// Techniques that several exercises share.
FindingKinds slow_copies();
FindingKinds lost_overlap();
Technique timed(int marks, const std::string& cards, double limit, const Sections& reread,
                const FindingKinds& findings = lost_overlap());
Technique in_device_memory(const std::string& cards);

enum class Task { write, repair, extra };  // an extra is marked only when it is asked for

struct Exercise {
  std::string name;  // of its file and of its function
  Task task;
  Sections reread;  // for a result that is wrong; the first is in its own lesson
  Size timed_size;  // with a height of 1 every trial is an array, otherwise an image
  void (*set)(Trial& trial, Size size);
  std::vector<Technique> techniques;
  std::vector<std::string> more_cards{};  // on which the small calls must be right too
  bool marks_freeing = false;             // a technique does, so that a leak must not cost twice

  const std::string& lesson() const { return reread.front().folder; }
  std::string file() const { return name + ".cu"; }
  std::string starter() const { return lesson() + "/exercises/" + file(); }
  int base_marks() const;                  // what a correct answer earns with no technique
  std::vector<std::string> cards() const;  // each once, and more_cards last
};

struct Listed {
  explicit Listed(Exercise (*make)()) noexcept;
};

const std::vector<Exercise>& catalog();  // in the order of the course, and then the extras

}  // namespace grade
