#include "memory/heap.h"

#include <cstring>

namespace gpusim {
namespace {

struct HeapBlock {
  Address begin;
  size_t bytes;
};

// Plain, since this runs inside malloc, and an inline function might be the program's hooked copy.
constexpr size_t kHeapBlocksKept = 16381;  // a prime, as large blocks all begin at one place in a page
constinit HeapBlock heap_blocks[kHeapBlocksKept]{};

constexpr size_t kMostRoundingByMalloc = 128 << 10;

}  // namespace

void note_heap_block(Address begin, size_t bytes) {
  HeapBlock& block = heap_blocks[begin % kHeapBlocksKept];
  if (block.begin == begin || bytes >= block.bytes) block = {begin, bytes};
}

void forget_heap_block(Address begin) {
  HeapBlock& block = heap_blocks[begin % kHeapBlocksKept];
  if (block.begin == begin) block = {};
}

// A library may have freed or enlarged the block unseen, so the size that glibc keeps before it must agree.
// malloc_usable_size would crash where no block begins any more.
size_t room_in_heap(Range wanted) {
  const HeapBlock block = heap_blocks[wanted.begin % kHeapBlocksKept];
  if (block.begin != wanted.begin || wanted.size() <= block.bytes) return SIZE_MAX;
  size_t header = 0;
  std::memcpy(&header, pointer_to(block.begin - sizeof header), sizeof header);
  constexpr size_t kFlags = 7;
  const size_t usable = (header & ~kFlags) - sizeof header;
  return usable - block.bytes < kMostRoundingByMalloc && wanted.size() > usable ? block.bytes : SIZE_MAX;
}

}  // namespace gpusim
