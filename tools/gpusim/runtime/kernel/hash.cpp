#include "kernel/hash.h"

namespace gpusim {

__attribute__((no_sanitize("address"))) std::uint64_t hash_of(Range memory) {
  using Unaligned [[gnu::aligned(1)]] = std::uint64_t;
  std::uint64_t hash = memory.begin, second = 1, third = 2, fourth = 3;  // side by side, for speed
  Address at = memory.begin;
  for (; at + 32 <= memory.end; at += 32) {
    const Unaligned* words = reinterpret_cast<const Unaligned*>(pointer_to(at));
    hash = mixed(hash, words[0]), second = mixed(second, words[1]);
    third = mixed(third, words[2]), fourth = mixed(fourth, words[3]);
  }
  for (; at < memory.end; ++at) hash = mixed(hash, static_cast<unsigned char>(*pointer_to(at)));
  return mixed(mixed(mixed(mixed(0, hash), second), third), fourth);
}

}  // namespace gpusim
