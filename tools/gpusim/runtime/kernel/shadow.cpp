#include "kernel/shadow.h"

#include <sys/mman.h>

#include <deque>
#include <utility>

#include "kernel/deferred_reads.h"

namespace gpusim {
namespace {

constexpr size_t kLeastOpenPatches = 128;
constexpr size_t kMadeTogether = 64;
constexpr unsigned kLongestStride = 16;
constexpr int kFewWords = 4;

// All of these are kept from launch to launch, and kept zero, so that a launch pays for what it touches.
struct Spares {
  std::vector<Patch::Plane*> planes;
  std::vector<Patch*> patches;
  std::multimap<size_t, std::vector<Patch*>> tables;  // by size
};

// The oldest are packed. Each time that proves hasty, more may stay open.
struct OpenPatches : std::deque<Patch*> {
  size_t most = kLeastOpenPatches;
};

template <class T>
T* take_spare(std::vector<T*>& spares) {
  if (spares.empty()) {
    T* made = new T[kMadeTogether]{};
    for (size_t i = kMadeTogether; i-- > 0;) spares.push_back(made + i);
  }
  T* spare = spares.back();
  spares.pop_back();
  return spare;
}

// A kernel that reads all over its memory would miss in the TLB at each access, but for large pages.
void add_spare_planes() {
  constexpr size_t kLargePage = 2 << 20;
  static size_t made = 0;
  if (++made < kLargePage / sizeof(Patch::Plane)) return the<Spares>().planes.push_back(new Patch::Plane{});
  auto* planes = static_cast<Patch::Plane*>(operator new(kLargePage, std::align_val_t{kLargePage}));
  madvise(planes, kLargePage, MADV_HUGEPAGE);
  for (size_t i = kLargePage / sizeof *planes; i-- > 0;)
    the<Spares>().planes.push_back(new (planes + i) Patch::Plane{});
}

// Calls visit(first, end) for each stretch of touched words. One may follow straight on from another.
template <class Visit>
void each_stretch(const std::array<std::uint64_t, Patch::kRows>& touched, Visit visit) {
  for (unsigned i = 0; i < touched.size(); ++i) {
    for (std::uint64_t bits = touched[i]; bits != 0; bits &= bits + (bits & -bits)) {
      const auto first = static_cast<unsigned>(std::countr_zero(bits));
      visit(i * 64 + first, i * 64 + first + static_cast<unsigned>(std::countr_one(bits >> first)));
    }
  }
}

// As when a kernel goes down a matrix's column.
bool has_few(const std::array<std::uint64_t, Patch::kRows>& touched) {
  int words = 0;
  for (const std::uint64_t row : touched) words += std::popcount(row);
  return words <= kFewWords;
}

// Without a branch, so that it is done with vectors.
bool is_one_ramp(const Patch::Plane& stamps) {
  const Stamp step = stamps[1] - stamps[0];
  Stamp wanted = stamps[0], wrong = 0;
  for (const Stamp stamp : stamps) wrong |= stamp ^ wanted, wanted += step;
  return wrong == 0;
}

// A thread that touches the fields of a struct, or every other word, leaves a pattern that repeats.
unsigned stride_of(const Patch::Plane& stamps) {
  for (unsigned stride = 1; stride <= kLongestStride; ++stride) {
    unsigned even = 0;
    for (unsigned i = 64; i < 64 + 2 * kLongestStride; ++i) {
      even += stamps[i + 2 * stride] - stamps[i + stride] == stamps[i + stride] - stamps[i] ? 1 : 0;
    }
    if (even > kLongestStride * 3 / 2) return stride;
  }
  return 1;
}

}  // namespace

void Patch::add_plane(unsigned plane) {
  const RunningAs as(Running::runtime);
  std::vector<Plane*>& spares = the<Spares>().planes;
  if (spares.empty()) add_spare_planes();
  planes[plane] = take_spare(spares);
  present |= 1U << plane;
}

void Patch::set(unsigned plane, unsigned word, Stamp stamp) {
  if (!has(plane)) add_plane(plane);
  if (plane < touched.size()) mark(plane, word);
  (*planes[plane])[word] = stamp;
}

void Patch::add_stand_ins() {
  catch_up(*this);
  for (const Access access : {Access::read, Access::write, Access::atomic}) {
    each_stretch(touched[latest(access)], [&](unsigned word, unsigned end) {
      for (; word < end; ++word) {
        const bool is_written = (touched[latest(Access::write)][word / 64] >> word % 64 & 1) != 0;
        if (at(latest(access), word) == 0)
          set(latest(access), word, stand_in_for(access) | (is_written ? kAfterWrite : 0));
      }
    });
  }
  has_stand_ins = false;
}

void Patch::pack() {
  if (!is_open) return;
  catch_up(*this);
  for (unsigned plane = 0; plane < kPlanes; ++plane) {
    if (planes[plane] == &nobody) continue;
    const Plane& stamps = *planes[plane];
    if (stamps[0] != 0 && stamps[kWords - 1] != 0 && is_one_ramp(stamps)) {
      packed.push_back(
          {stamps[0], stamps[1] - stamps[0], static_cast<std::uint8_t>(plane), 0, 1, kWords - 1});
      continue;
    }
    const auto byte = [](unsigned number) { return static_cast<std::uint8_t>(number); };
    if (has_few(touched[plane % 3])) {
      each_stretch(touched[plane % 3], [&](unsigned word, unsigned end) {
        for (; word < end; ++word) packed.push_back({stamps[word], 0, byte(plane), byte(word), 1, 0});
      });
      continue;
    }
    const unsigned stride = stride_of(stamps);
    for (unsigned start = 0; start < stride; ++start) {
      for (unsigned word = start, last = 0; word < kWords; word = last + stride) {
        last = word;
        if (stamps[word] == 0) continue;
        const Stamp step = word + stride < kWords ? stamps[word + stride] - stamps[word] : 0;
        while (last + stride < kWords && stamps[last + stride] - stamps[last] == step) last += stride;
        packed.push_back(
            {stamps[word], step, byte(plane), byte(word), byte(stride), byte((last - word) / stride)});
      }
    }
  }
  packed.shrink_to_fit();
  drop_planes();
}

void Patch::unpack() {
  for (const Ramp& ramp : std::exchange(packed, {})) {
    if (planes[ramp.plane] == &nobody) add_plane(ramp.plane);
    Plane& stamps = *planes[ramp.plane];
    for (unsigned i = 0; i <= ramp.more; ++i)
      stamps[ramp.word + i * ramp.stride] = ramp.first + i * ramp.step;
  }
  if (has_stand_ins) add_stand_ins();
  is_open = true;
}

void Patch::drop_planes() {
  catch_up(*this);
  for (unsigned plane = 0; plane < kPlanes; ++plane) {
    if (planes[plane] == &nobody) continue;
    Stamp* stamps = planes[plane]->data();
    each_stretch(touched[plane % 3],
                 [&](unsigned first, unsigned end) { std::fill(stamps + first, stamps + end, 0); });
    the<Spares>().planes.push_back(std::exchange(planes[plane], &nobody));
  }
  present = 0;
  is_open = false;
}

Shadow::Shadow(Allocation& of, size_t word_bytes)
    : allocation(of),
      shift_(std::countr_zero(word_bytes)),
      first_((of.range.begin >> shift_) / Patch::kWords) {
  const size_t size = std::bit_ceil(index_of(of.range.end) + 1);
  auto spare = the<Spares>().tables.extract(size);
  patches_ = spare ? std::move(spare.mapped()) : std::vector<Patch*>(size);
}

Shadow::~Shadow() {
  clear();
  const size_t size = patches_.size();
  the<Spares>().tables.emplace(size, std::move(patches_));
}

void Shadow::clear() {
  for (const size_t index : in_use_) {
    Patch* patch = std::exchange(patches_[index], nullptr);
    patch->drop_planes();
    *patch = {};
    the<Spares>().patches.push_back(patch);
  }
  in_use_.clear();
}

void Shadow::swap(Shadow& other) noexcept {
  std::swap(shift_, other.shift_);
  std::swap(first_, other.first_);
  patches_.swap(other.patches_);
  in_use_.swap(other.in_use_);
}

void Shadow::end_launch() {
  the<OpenPatches>().clear();
  the<OpenPatches>().most = kLeastOpenPatches;
}

Range Shadow::range_of(size_t index) const {
  const Address begin = (first_ + index) * Patch::kWords << shift_;
  return {begin, begin + (size_t{Patch::kWords} << shift_)};
}

template <class Visit>
void Shadow::each_range(size_t index, Access access, Visit visit) const {
  const Address begin = range_of(index).begin;
  each_stretch(patches_[index]->touched[Patch::latest(access)], [&](Address first, Address end) {
    visit(Range{begin + (first << shift_), begin + (end << shift_)});
  });
}

Patch& Shadow::add_patch(size_t index) {
  Patch& patch = *(patches_[index] = take_spare(the<Spares>().patches));
  allocation.prepare(range_of(index));
  patch.has_values =
      allocation.space != Space::shared &&
      (!allocation.written.exists() || allocation.written.has_all(range_of(index).common(allocation.range)));
  in_use_.push_back(index);
  ++patches_made;
  return patch;
}

bool Shadow::is_clear_for(Access access, Address row, std::uint64_t words) {
  if (access == Access::read && has_only(access)) return true;
  const Patch& patch = patch_of_row(row);
  const auto by = [&](Access other) {
    return other == access && access != Access::write
               ? 0
               : patch.touched[Patch::latest(other)][row % Patch::kRows];
  };
  return ((by(Access::read) | by(Access::write) | by(Access::atomic)) & words) == 0;
}

bool Shadow::had_values(Address row, std::uint64_t words) {
  if (patch_of_row(row).has_values) return true;
  bool all = true;
  each_stretch({words}, [&](Address first, Address end) {
    all = all && allocation.written.has_all({(row * 64 + first) << shift_, (row * 64 + end) << shift_});
  });
  return all;
}

void Shadow::touch(Access access, Address row, std::uint64_t words) {
  Patch& patch = patch_of_row(row);
  std::uint64_t& touched = patch.touched[Patch::latest(access)][row % Patch::kRows];
  if ((words & ~touched) == 0) return;
  touched |= words;
  patch.has_stand_ins = true;
  if (patch.is_open) patch.pack();
}

void Shadow::expect(Access access) {
  if (!has_only(access)) end_look_ups();
  kinds |= 1U << Patch::latest(access);
}

void Shadow::begin_look_ups() {
  if (!looked_up_.empty()) return;
  looked_up_.resize((index_of(allocation.range.end) + 1) * Patch::kRows);
  had_all_values = !allocation.written.exists() || allocation.written.has_all(allocation.range);
}

// A block that was checked in full may have stamped a word without knowing of its look-up, which is then the
// rival.
void Shadow::end_look_ups(bool launch_goes_on) {
  const Access access = has_only(Access::read) ? Access::read : Access::atomic;
  Address row = first_ * Patch::kRows;
  for (const std::uint64_t words : std::exchange(looked_up_, {})) {
    if (words != 0 && launch_goes_on) {
      each_stretch({words & patch_of_row(row).touched[Patch::latest(access)][row % Patch::kRows]},
                   [&](Address word, Address end) {
                     for (; word < end; ++word) {
                       const Address address = (row * 64 + word) << shift_;
                       open_patch(address).set(Patch::rival(access), word_at(address), stand_in_for(access));
                     }
                   });
    }
    if (words != 0) touch(access, row, words);
    ++row;
  }
}

Patch& Shadow::open_patch(Address address) {
  const size_t index = index_of(address);
  Patch*& patch = patches_[index];
  if (patch != nullptr && patch->is_open) return catch_up(*patch), *patch;
  OpenPatches& open = the<OpenPatches>();
  const bool shared = allocation.space == Space::shared;
  if (patch == nullptr) {
    add_patch(index);
  } else if (!patch->packed.empty()) {
    open.most += 16;
  }
  patch->unpack();
  if (shared) return *patch;
  open.push_back(patch);
  if (open.size() > open.most) {
    if (open.front() != patch) open.front()->pack();  // it is in twice if `touch` has packed it
    open.pop_front();
  }
  return *patch;
}

void Shadow::narrow_to(size_t bytes) {
  if (bytes >= word_bytes()) return;
  end_look_ups();
  Shadow wide(allocation, bytes);
  swap(wide);
  for (const size_t index : wide.in_use_) wide.patches_[index]->is_open = false;
  std::erase_if(the<OpenPatches>(), [](const Patch* patch) { return !patch->is_open; });
  for (const size_t index : wide.in_use_) {
    Patch& from = *wide.patches_[index];
    catch_up(from);
    from.unpack();
    const Range range = wide.range_of(index).common(allocation.range);
    for (Address address = range.begin; address < range.end; address += bytes) {
      for (unsigned plane = 0; plane < Patch::kPlanes; ++plane) {
        const Stamp stamp = from.at(plane, wide.word_at(address));
        if (stamp != 0) open_patch(address).set(plane, word_at(address), stamp);
      }
    }
    from.drop_planes();
  }
}

bool Shadow::was_written(Address address) const {
  const Patch* patch = patch_at(address);
  if (patch == nullptr) return false;
  const unsigned word = word_at(address);
  const auto bits = [&](Access access) { return patch->touched[Patch::latest(access)][word / 64]; };
  return ((bits(Access::write) | bits(Access::atomic)) >> word % 64 & 1) != 0;
}

std::uint64_t Shadow::hash_of_written(Hasher hasher) {
  end_look_ups();
  std::uint64_t hash = 0;
  for (const size_t index : in_use_) {
    for (const Access access : {Access::write, Access::atomic}) {
      each_range(index, access, [&](Range range) { hash += hasher(range); });
    }
  }
  return hash;
}

void Shadow::note_values() {
  for (const size_t index : in_use_) {
    if (patches_[index]->has_values) continue;
    for (const Access access : {Access::write, Access::atomic}) {
      each_range(index, access, [&](Range range) { allocation.written.add(range); });
    }
  }
}

ByteSet::Builder Shadow::bytes_touched(Access access) {
  end_look_ups(false);
  std::ranges::sort(in_use_);
  if (in_use_.empty()) return ByteSet::Builder({});
  ByteSet::Builder bytes({range_of(in_use_.front()).begin, range_of(in_use_.back()).end});
  for (const size_t index : in_use_) each_range(index, access, [&](Range range) { bytes.append(range); });
  return bytes;
}

}  // namespace gpusim
