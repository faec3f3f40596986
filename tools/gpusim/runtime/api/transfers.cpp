#include "api/transfers.h"

#include <cstring>

#include "api/managed.h"
#include "api/symbols.h"
#include "kernel/accesses.h"
#include "memory/unwritten.h"
#include "time/host_work.h"

namespace gpusim {
namespace {

constexpr size_t kLongestScalar = 8;

Footprint footprint_of(const Side& side, Access access) {
  Footprint footprint{side.span(), access,
                      side.allocation != nullptr ? side.allocation->space : Space::pageable};
  if (!side.contiguous()) {
    footprint.bytes = ByteSet(side.span());
    for (size_t i = 0; i < side.rows; ++i) footprint.bytes.add(side.row(i));
  }
  return footprint;
}

// A pageable source has been staged by the time that the call returns, and so leaves no footprint. Nothing
// promises that an Async call has filled a pageable destination by then.
void touch(Operation& operation, const Side& side, Access access, Reading reading = Reading::usual) {
  if (side.allocation != nullptr) side.allocation->switch_to(operation.device);
  if (side.allocation != nullptr && side.is_managed() && side.allocation->managed && access == Access::write)
    side.allocation->managed->pages.bring(side.span(), operation.device, access);
  const bool usually_later =
      side.allocation != nullptr || (access == Access::write && !operation.looks_synchronous);
  if (reading == Reading::usual || side.on_device() ? usually_later : reading == Reading::later) {
    the<Races>().add(operation, footprint_of(side, access));
  } else {
    the<Races>().check(operation, footprint_of(side, access));
  }
}

// Before the bytes are stored.
void note_written(const Side& to, Range range) {
  if (!to.on_device() || to.is_managed()) the<Unwritten>().remove(range);
  if (!to.on_device()) return;
  to.allocation->prepare(range, true);
  if (to.allocation->written.exists()) to.allocation->written.add(range);
}

// A size that was not given in bytes can leave a value half set.
void note_cut(const Side& to) {
  const Address end = to.span().end;
  Allocation& allocation = *to.allocation;
  if (to.rows == 1 && end % kLongestScalar != 0 && allocation.written.exists() &&
      allocation.range.holds(end) && allocation.written.has_none({end, end + 1}))
    allocation.cuts.insert(end);
}

void note_download(const Operation& operation, const Allocation& source, Range gap, Address moved_by) {
  const auto add = [&](Range range, bool after_cut) {
    const Origin* origin = the<Unwritten>().keep(
        {operation.name, operation.site, source.site, source.space == Space::managed, after_cut});
    the<Unwritten>().add(Gap{range, origin}.moved(moved_by));
  };
  if (source.cuts.contains(gap.begin)) {
    const Range rest_of_value = gap.common({gap.begin, (gap.begin / kLongestScalar + 1) * kLongestScalar});
    add(rest_of_value, true);
    gap.begin = rest_of_value.end;
  }
  add(gap, false);
}

// Bytes without a value stay so wherever they are copied. Only the hooks can tell which those are.
void copy_row(const Operation& operation, const Side& to, const Side& from, size_t row) {
  const Range target = to.row(row), source = from.row(row);
  std::vector<Gap> gaps;
  if (checked) gaps = from.on_device() ? gaps_in(*from.allocation, source) : the<Unwritten>().in(source);
  note_written(to, target);
  std::memmove(pointer_to(target.begin), pointer_to(source.begin), to.width);
  const Address moved_by = target.begin - source.begin;
  for (const Gap& gap : gaps) {
    if (to.on_device()) {
      if (to.allocation->written.exists()) to.allocation->written.remove(gap.moved(moved_by).range);
    } else if (from.on_device()) {
      note_download(operation, *from.allocation, gap.range, moved_by);
    } else {
      the<Unwritten>().add(gap.moved(moved_by));
    }
  }
}

// A copy takes the engines and the links of the cards whose memory it touches, whichever stream it is in.
void route_copy(const Operation& operation, const Side& to, const Side& from) {
  Task& task = *operation.task;
  if (!to.on_device() && !from.on_device()) {
    task.cost = {.time = transfer_time(static_cast<double>(to.bytes()), host_cost::kMemcpyGbs)};
    return;
  }
  task.device = (from.on_device() ? from : to).home(operation.device);
  const Card& card = card_of(task.device);
  const bool one_run = to.contiguous() && from.contiguous();
  const size_t width = one_run ? to.bytes() : to.width, rows = one_run ? 1 : to.rows;
  if (!to.on_device() || !from.on_device()) {
    const bool pageable = to.allocation == nullptr || from.allocation == nullptr;
    task.cost = link_copy_cost(card, {to.on_device() ? Engine::upload : Engine::download, width, rows,
                                      pageable, from.span().size()});
    if (const Side& on_host = to.on_device() ? from : to; pageable || !to.on_device())
      leave_in_shared_cache(on_host.span());
  } else if (const int target = to.home(operation.device); target == task.device) {
    task.cost = device_copy_cost(card, 2 * std::max<size_t>(width, 32) * rows);
  } else {
    const bool direct =
        the<Peers>().contains({task.device, target}) || the<Peers>().contains({target, task.device});
    task.other_end = std::make_shared<Task>(Task{.device = target});
    std::tie(task.cost, task.other_end->cost) = peer_copy_cost(card, card_of(target), width, rows, direct);
  }
}

}  // namespace

void carry_out_copy(Operation& operation, const Side& to, const Side& from, Reading source) {
  route_copy(operation, to, from);
  touch(operation, from, Access::read, source);
  touch(operation, to, Access::write);
  for (size_t row = 0; row < to.rows; ++row) copy_row(operation, to, from, row);
  if (to.on_device() && to.bytes() < kLongestScalar) note_cut(to);
  if (from.on_device() && !to.on_device()) note_addresses_in(to.row(0));
}

void carry_out_batch(Operation& operation, const request::Batch& batch) {
  double alone = 0, together = 0;
  Cost longest;
  for (const request::Copy& copy : batch.copies) {
    carry_out_copy(operation, Side(copy.to), Side(copy.from), copy.source);
    const Cost& cost = operation.task->cost;
    alone += cost.time;
    together = together == 0 ? cost.time : together + time_in_batch(cost, copy.to.bytes());
    if (cost.time >= longest.time) longest = cost;
  }
  longest.time = alone;
  operation.task->cost = stretched(longest, together);
}

void carry_out_set(Operation& operation, const Side& to, std::uint32_t value, unsigned element_bytes) {
  const Card& card = card_of(operation.device);
  operation.task->cost = to.on_device() ? device_copy_cost(card, to.bytes())
                                        : link_copy_cost(card, {Engine::download, to.bytes(), 1});
  touch(operation, to, Access::write);
  for (size_t row = 0; row < to.rows; ++row) {
    char* const first = pointer_to(to.row(row).begin);
    note_written(to, to.row(row));
    std::memcpy(first, &value, element_bytes);
    for (size_t filled = element_bytes; filled < to.width; filled *= 2)
      std::memcpy(first + filled, first, std::min(filled, to.width - filled));
  }
  note_cut(to);
}

}  // namespace gpusim
