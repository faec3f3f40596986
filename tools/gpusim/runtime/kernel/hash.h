// Hashes that stand for memory, or for a run of events, when it is asked whether two are the same.

#pragma once

#include "memory/byte_set.h"

namespace gpusim {

[[gnu::always_inline]] inline std::uint64_t folded_product(std::uint64_t a, std::uint64_t b) {
  const __uint128_t product = static_cast<__uint128_t>(a) * b;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}
[[gnu::always_inline]] inline std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
  return folded_product(hash + value + 1, 0x9E3779B97F4A7C15);
}

std::uint64_t hash_of(Range memory);
using Hasher = std::uint64_t (*)(Range memory);

}  // namespace gpusim
