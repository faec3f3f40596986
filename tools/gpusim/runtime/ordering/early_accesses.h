// Work is mostly carried out as it is issued, and what the host then does is checked against it. Here are the
// host's accesses that come before work which does not follow them, so that the work can be checked instead.

#pragma once

#include <array>
#include <functional>

#include "ordering/intervals.h"

namespace gpusim {

struct EarlyAccess {
  Range range{};
  Access access = Access::read;
  Site site = nullptr;
  const char* by = nullptr;
  std::uint64_t thread = 0;
  bool frees = false;
  std::uint64_t number = 0;  // from 1
};

class AccessLog {
 public:
  explicit AccessLog(size_t most) : most_(most) {}

  bool empty() const { return runs_ == 0; }
  void add(const EarlyAccess& access);
  void remove(Range range);
  void clear();
  void end_runs();
  void each_after(std::uint64_t number, Range range, const std::function<void(const EarlyAccess&)>& visit);

 private:
  void keep(EarlyAccess& access);

  size_t most_;  // then it starts afresh
  std::array<EarlyAccess, 8> growing_{};
  size_t runs_ = 0, count_ = 0;
  Intervals<EarlyAccess> kept_;
};

// All accesses while a host function waits. That is late, and so is all that follows it.
class EarlyAccesses : public AccessLog {
 public:
  EarlyAccesses() : AccessLog(1 << 18) {}
  bool is_open() const { return waiting_functions_ > 0; }
  void open();
  void close();

 private:
  int waiting_functions_ = 0;
};

// Those made while there are several threads, for the work that the others issue.
struct SharedAccesses : AccessLog {
  SharedAccesses() : AccessLog(1 << 14) {}
};
// These two need no lock.
void note_shared_access(Range range, Access access, Site site, const char* by);
void forget_shared_accesses(Range range);  // the memory is changing hands

// Those so far have numbers up to the result, and all later ones higher.
std::uint64_t seal_accesses();

}  // namespace gpusim
