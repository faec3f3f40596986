// The accesses of one block that was checked in full. A block whose threads each make the same ones in the
// same order, each instruction's moved by a fixed distance, is as free of races within itself as that block
// was. What is left to check, bounds, values and races with other blocks, is done 64 words at a time.

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernel/accesses.h"
#include "kernel/trials.h"

namespace gpusim {

// Where one instruction first went in a block.
struct Visit {
  Site site;
  Access access;
  Address first;
  Reach* reach;
  bool looks_up;
};

class Pattern {
 public:
  Pattern() = default;
  explicit Pattern(std::span<const Visit> visits);  // of the trial that the block has just failed

  // Before the running thread's access is checked. `part` is the place of its instruction's Visit.
  void add(size_t part, const Visit& visit, Range range);
  bool finish(std::span<const Visit> visits);  // false if it can stand for no other block
  size_t accesses_kept() const { return log_.size(); }

  struct Shape {
    std::uint64_t bytes, hash;
  };
  std::optional<Shape> shape_of(size_t part, const Visit& visit) const;  // if it could be a look-up

  // For the running block, which has ended and has made this pattern of accesses. `apply` leaves things as if
  // each access had been checked.
  bool fits(std::span<const Visit> visits, std::span<const LookUp> look_ups) const;
  void apply(std::span<const Visit> visits, std::span<const LookUp> look_ups) const;

  // The shadow has no stamps for the blocks that a pattern was applied to. This works one out, in place of
  // a stand-in. Any other stamp is returned as it is.
  static Stamp resolve(Stamp stamp, Address address);
  static void end_launch();

 private:
  // The 64 words from `index` * 64 words after the hull's start.
  struct Words {
    Address index;
    std::uint64_t touched, need_values;
  };
  // One instruction's share.
  struct Part {
    Address first = 0;
    Range hull{};
    std::uint64_t bytes = 0, shape = 0;
    size_t sizes = 0;       // all, or-ed together
    size_t word_bytes = 0;  // none for shared memory and constants, which other blocks do not write
    bool looks_up = false, is_shared = false, is_disputed = false, found_no_value = false;
    std::vector<Words> words{};
  };
  struct Entry {
    Address address;
    std::uint32_t bytes;
    std::uint16_t part, thread : 10, was_written : 1;
  };

  void gather_words();
  static bool fits_alone(const Part& part, const Visit& visit);
  bool fits_beside_others(size_t writer, std::span<const Visit> visits) const;
  void sample(std::span<const Visit> visits, std::span<const LookUp> look_ups) const;
  std::optional<Stamp> toucher_of(Address address,
                                  size_t part) const;  // a thread, in the block that was recorded
  std::optional<Stamp> looker_up_of(Address address, size_t part, std::span<const LookUp> look_ups) const;
  template <class Test>
  static bool all_words(const Part& part, const Visit& visit, Test test);

  std::vector<Part> parts_;
  std::vector<Entry> log_;      // without shared memory and constants
  std::vector<Entry> atomics_;  // of those
};

}  // namespace gpusim
