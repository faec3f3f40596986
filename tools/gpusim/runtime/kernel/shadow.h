// For each word that the running kernel has touched, who touched it. A word is as wide as the narrowest
// access to its allocation.

#pragma once

#include <bit>

#include "kernel/hash.h"
#include "kernel/order.h"
#include "memory/memory.h"

namespace gpusim {

// The shadow of a few words in a row. For each kind of access a word has the latest, and one rival: an
// earlier one that nothing orders before the latest. Of the possible rivals, the one kept is the hardest to
// sync with.
struct alignas(64) Patch {
  static constexpr unsigned kWords = 256, kRows = kWords / 64;
  static constexpr unsigned kPlanes = 6;
  static constexpr unsigned kHasDeferred = 1 << kPlanes;
  using Plane = std::array<Stamp, kWords>;
  static inline constinit Plane nobody{};  // stands for each plane that is not needed yet, and stays zero

  static constexpr unsigned latest(Access access) { return static_cast<unsigned>(access); }
  static constexpr unsigned rival(Access access) { return 3 + static_cast<unsigned>(access); }

  std::array<Plane*, kPlanes> planes = {&nobody, &nobody, &nobody, &nobody, &nobody, &nobody};
  std::uint8_t present = 0;    // a bit for each plane that is not nobody; none while packed
  std::uint8_t deferred = 0;   // reads; `present` has kHasDeferred while there are any
  bool is_open = false;        // or else packed
  bool has_values = false;     // all its words had before the launch
  bool has_stand_ins = false;  // or would have, if it were open
  alignas(64) std::array<std::array<std::uint64_t, kRows>, 3> touched{};  // a bit for each word, by Access

  // Neighbouring threads mostly touch neighbouring words, so the stamps of a patch rise in even steps.
  struct Ramp {
    Stamp first, step;
    std::uint8_t plane, word, stride, more;  // it covers `word` and `more` others, `stride` apart
  };
  std::vector<Ramp> packed;

  [[gnu::always_inline]] Stamp at(unsigned plane, unsigned word) const { return (*planes[plane])[word]; }
  [[gnu::always_inline]] bool has(unsigned plane) const { return (present >> plane & 1) != 0; }
  [[gnu::always_inline]] void mark(unsigned plane, unsigned word) {
    touched[plane][word / 64] |= std::uint64_t{1} << word % 64;
  }
  [[gnu::noinline]] void set(unsigned plane, unsigned word, Stamp stamp);

  [[gnu::noinline]] void add_plane(unsigned plane);
  void add_stand_ins();  // for the touched words that have no stamp
  void pack();
  void unpack();
  void drop_planes();
};

class Shadow {
 public:
  static constexpr size_t kWidestWord = 16;

  explicit Shadow(Allocation& of, size_t word_bytes = kWidestWord);
  Shadow(const Shadow&) = delete;
  ~Shadow();

  Allocation& allocation;
  bool raced = false;
  unsigned kinds = 0;            // a bit for each Access that an instruction has come here for
  bool had_all_values = false;   // before the launch; only begin_look_ups finds that out
  Stamp disputed_in = kStandIn;  // the latest block with an access here that was not plainly ordered

  bool has_only(Access access) const { return kinds == 1U << Patch::latest(access); }
  void expect(Access access);

  size_t word_bytes() const { return size_t{1} << shift_; }
  void narrow_to(size_t bytes);  // a power of two

  // Null or packed unless open_patch was asked for it lately.
  [[gnu::always_inline]] Patch* patch_at(Address address) const { return patches_[index_of(address)]; }
  [[gnu::always_inline]] unsigned word_at(Address address) const {
    return (address >> shift_) % Patch::kWords;
  }
  // For the hooks: a word's patch is at table()[address / word_bytes() / Patch::kWords]. It holds until
  // narrow_to or swap.
  Address table() const { return reinterpret_cast<Address>(patches_.data()) - first_ * sizeof(Patch*); }
  Patch& open_patch(Address address);

  // For a whole block's accesses to those of 64 words that are in the mask. Word n is in row n / 64.
  bool is_clear_for(Access access, Address row, std::uint64_t words);  // no earlier one is in the way
  bool had_values(Address row, std::uint64_t words);
  void touch(Access access, Address row, std::uint64_t words);

  // For look-ups (trials.h), whose patches would not stay in the cache. Until something needs the patches,
  // they have a bit for each word and no more.
  void begin_look_ups();
  [[gnu::always_inline]] bool look_up(Address address) {  // true for a word's first
    const Address word = (address >> shift_) - first_ * Patch::kWords;
    const std::uint64_t before = looked_up_[word / 64], after = before | std::uint64_t{1} << word % 64;
    return (looked_up_[word / 64] = after) != before;
  }

  bool was_written(Address address) const;  // in this launch
  ByteSet::Builder bytes_touched(Access access);
  std::uint64_t hash_of_written(Hasher hasher);
  void note_values();  // tells the allocation what this launch has written

  // Each block has its own shared memory.
  void clear();
  void swap(Shadow& other) noexcept;

  static inline constinit std::uint64_t patches_made = 0;  // grows while a kernel gets to new memory
  static void end_launch();

 private:
  [[gnu::always_inline]] size_t index_of(Address address) const {
    return (address >> shift_) / Patch::kWords - first_;
  }
  Patch& add_patch(size_t index);
  Patch& patch_of_row(Address row) {
    const size_t index = row / Patch::kRows - first_;
    return patches_[index] != nullptr ? *patches_[index] : add_patch(index);
  }
  void end_look_ups(bool launch_goes_on = true);
  Range range_of(size_t index) const;
  template <class Visit>
  void each_range(size_t index, Access access, Visit visit) const;

  int shift_;
  size_t first_;
  std::vector<Patch*> patches_;
  std::vector<size_t> in_use_;
  std::vector<std::uint64_t> looked_up_;
};

}  // namespace gpusim
