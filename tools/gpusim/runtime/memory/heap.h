// The sizes of the program's blocks from malloc and new, by which a copy that leaves one is named. Of very
// many blocks, the smaller ones are forgotten. None of this needs the lock.

#pragma once

#include "memory/byte_set.h"

namespace gpusim {

void note_heap_block(Address begin, size_t bytes);
void forget_heap_block(Address begin);

// The size of the block that begins where `wanted` does, if it is surely too small. Otherwise SIZE_MAX.
size_t room_in_heap(Range wanted);

}  // namespace gpusim
