// A set of byte addresses within a range.

#pragma once

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <vector>

#include "context.h"

namespace gpusim {

struct Range {
  Address begin = 0;
  Address end = 0;

  size_t size() const { return end - begin; }
  bool empty() const { return end <= begin; }
  bool holds(Address address, size_t bytes = 1) const {
    return address - begin < size() && bytes <= end - address;
  }
  Range common(Range other) const { return {std::max(begin, other.begin), std::min(end, other.end)}; }
  Range hull(Range other) const {
    return empty() ? other : Range{std::min(begin, other.begin), std::max(end, other.end)};
  }
  bool operator==(const Range&) const = default;
};

inline Address address_of(const volatile void* pointer) { return reinterpret_cast<Address>(pointer); }
// NOLINTNEXTLINE(performance-no-int-to-ptr)
inline char* pointer_to(Address address) { return reinterpret_cast<char*>(address); }

// Leaves a vector's numbers as calloc gave them, so that the parts of a large one that stay 0 take no memory.
template <class T>
struct Zeroed {
  using value_type = T;

  T* allocate(size_t count) {
    void* memory = std::calloc(count, sizeof(T));
    return memory != nullptr ? static_cast<T*>(memory) : throw std::bad_alloc();
  }
  void deallocate(T* memory, size_t /*count*/) { std::free(memory); }
  void construct(T* /*zero*/) {}
  bool operator==(const Zeroed&) const = default;
};

// It has a bit for each byte. Words stand for aligned runs of 64 addresses, so any two sets line up. Every
// range passed in must lie within the one that the set was made for.
//
// A Builder's set may be a list of evenly spaced pieces instead, which is far smaller for a matrix's column
// or diagonal. Such a set serves only for exists, == and first_common.
class ByteSet {
 public:
  using Word = std::uint64_t;

  class Builder;

  ByteSet() = default;
  explicit ByteSet(Range range) : first_(range.begin / 64), words_((range.end + 63) / 64 - first_) {}
  bool exists() const { return !words_.empty() || !combs_.empty(); }
  bool operator==(const ByteSet&) const = default;

  void add(Range range) {
    each_word(range, [&](size_t i, Word mask) { return word(i) |= mask, true; });
  }
  void remove(Range range) {
    each_word(range, [&](size_t i, Word mask) { return word(i) &= ~mask, true; });
  }
  bool has_all(Range range) const {
    return each_word(range, [&](size_t i, Word mask) { return (word(i) & mask) == mask; });
  }
  bool has_none(Range range) const {
    return each_word(range, [&](size_t i, Word mask) { return (word(i) & mask) == 0; });
  }

  // The lowest address of `range` that both have. A set that does not exist counts as having all.
  static std::optional<Address> first_common(const ByteSet& a, const ByteSet& b, Range range);

 private:
  struct Comb {
    Address begin;
    size_t width, pitch, count;

    Address end() const { return begin + (count - 1) * pitch + width; }
    bool operator==(const Comb&) const = default;
  };

  Address first_in(Range range) const;  // or at least range.end
  Word& word(size_t i) { return words_[i - first_]; }
  Word word(size_t i) const { return words_[i - first_]; }

  // Goes on while `visit` returns true, and says whether it always did.
  template <class Visit>
  [[gnu::always_inline]] static bool each_word(Range range, Visit visit) {
    if (range.empty()) return true;
    const size_t last = (range.end - 1) / 64;
    Word mask = ~Word{0} << range.begin % 64;
    for (size_t i = range.begin / 64; i < last; ++i, mask = ~Word{0}) {
      if (!visit(i, mask)) return false;
    }
    return visit(last, mask & ~Word{0} >> (-range.end % 64));
  }

  size_t first_ = 0;
  std::vector<Word, Zeroed<Word>> words_;
  std::vector<Comb> combs_;
};

// Makes the smaller form of a set from ranges that come in rising order, all within `bounds`.
class ByteSet::Builder {
 public:
  explicit Builder(Range bounds) : bounds_(bounds) {}

  void append(Range range) {
    if (range.begin != piece_.end) end_piece(), piece_.begin = range.begin;
    piece_.end = range.end;
    hull_ = hull_.hull(range);
    bytes_ += range.size();
  }
  Range hull() const { return hull_; }
  size_t bytes() const { return bytes_; }
  ByteSet finish();  // it does not exist if the hull has no holes

 private:
  void end_piece();

  Range bounds_, hull_, piece_;
  size_t bytes_ = 0;
  ByteSet set_;
};

}  // namespace gpusim
