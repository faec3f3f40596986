// Copies and memsets. A plain one is a 2D one with a single row.

#include <cstring>

#include "api/call.h"

using namespace gpusim;

namespace {

// How a call is queued: an Async one names a stream.
using Async = std::optional<cudaStream_t>;
constexpr Async kBlocking = std::nullopt;

// The source or the destination.
struct Side {
  Address begin;
  size_t pitch, width, rows;
  Allocation* allocation = the<Memory>().near(begin);  // null if it is pageable

  Side(const void* pointer, size_t row_pitch, size_t row_width, size_t row_count)
      : begin(address_of(pointer)), pitch(row_pitch), width(row_width), rows(row_count) {}

  bool on_device() const { return allocation != nullptr && !allocation->on_host(); }
  bool contiguous() const { return rows == 1 || pitch == width; }
  Range row(size_t i) const { return {begin + i * pitch, begin + i * pitch + width}; }
  Range span() const { return {begin, row(rows - 1).end}; }
  ByteSet* written() const {
    return allocation != nullptr && allocation->written.exists() ? &allocation->written : nullptr;
  }
};

void check_bounds(const Call& call, const Side& side, Access access) {
  require(side.begin != 0 && side.width < (size_t{1} << 47) &&
          side.rows < (size_t{1} << 47) / std::max<size_t>(side.pitch, 1));
  const Allocation* allocation = side.allocation;
  if (allocation == nullptr ||
      (!allocation->freed && allocation->range.holds(side.begin, side.span().size())))
    return;
  if (is_new("out-of-bounds", call.site)) {
    diagnose("out-of-bounds",
             call.describe() + ' ' + verb(access) + ' ' + std::to_string(side.span().size()) +
                 " bytes, starting at " + allocation->describe(side.begin),
             allocation->freed ? "free it after its last use"
                               : "give sizes in bytes and pointer offsets in elements, each pitch in bytes "
                                 "after its own pointer, and a last chunk no longer than what is left");
  }
  throw Refusal{cudaErrorInvalidValue};
}

// Pinned memory may stand for either side, since the device has it mapped.
void check_direction(const Call& call, const Side& to, const Side& from, cudaMemcpyKind kind) {
  require(kind >= cudaMemcpyHostToHost && kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  static constexpr std::array kKinds = {"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice",
                                        "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice"};
  const auto fits = [](const Side& side, bool said_device) {
    return said_device ? side.allocation != nullptr : !side.on_device();
  };
  if (kind == cudaMemcpyDefault || (fits(to, (kind & 1) != 0) && fits(from, (kind & 2) != 0))) return;
  if (is_new("wrong-direction", call.site)) {
    const auto where = [](const Side& side) { return side.on_device() ? "device" : "host"; };
    diagnose("wrong-direction",
             call.describe() + " says " + kKinds[kind] + " but copies from " + where(from) + " memory to " +
                 where(to) + " memory",
             std::string("the destination comes first; if the pointers are right, say ") +
                 kKinds[(from.on_device() ? 2 : 0) + (to.on_device() ? 1 : 0)]);
  }
  // CUDA goes by the pointers and makes the copy, unless what is said to be on the device is pageable.
  require(((kind & 1) == 0 || to.allocation != nullptr) && ((kind & 2) == 0 || from.allocation != nullptr));
}

// Pageable memory is finished with when the call returns, so it leaves no footprint.
void touch(Operation& operation, const Side& side, Access access) {
  if (side.allocation == nullptr) return;
  side.allocation->switch_to(operation.device);
  Footprint footprint{side.span(), access, side.allocation->space};
  if (!side.contiguous()) {
    footprint.bytes = ByteSet(side.span());
    for (size_t i = 0; i < side.rows; ++i) footprint.bytes.add(side.row(i));
  }
  the<Races>().add(operation, std::move(footprint));
}

// Bytes without a value stay so when they are copied within the device.
void copy_row(const Side& to, const Side& from, size_t row) {
  const Range target = to.row(row), source = from.row(row);
  std::memmove(pointer_to(target.begin), pointer_to(source.begin), to.width);
  if (to.written() == nullptr) return;
  if (from.written() == nullptr || from.written()->has_all(source)) return to.written()->add(target);
  for (size_t i = 0; i < to.width; ++i) {
    const Range byte{target.begin + i, target.begin + i + 1};
    from.written()->has_all({source.begin + i, source.begin + i + 1}) ? to.written()->add(byte)
                                                                      : to.written()->remove(byte);
  }
}

void carry_out(Operation& operation, const Side& to, const Side& from) {
  touch(operation, from, Access::read);
  touch(operation, to, Access::write);
  for (size_t row = 0; row < to.rows; ++row) copy_row(to, from, row);
}

Cost copy_cost(int device, const Side& to, const Side& from) {
  const Card& card = card_of(device);
  const bool one_run = to.contiguous() && from.contiguous();
  const size_t width = one_run ? to.width * to.rows : to.width, rows = one_run ? 1 : to.rows;
  if (!to.on_device() || !from.on_device()) {
    const bool pageable = to.allocation == nullptr || from.allocation == nullptr;
    return link_copy_cost(card, {to.on_device() ? Engine::upload : Engine::download, width, rows, pageable,
                                 from.span().size()});
  }
  const auto home = [&](const Side& side) {
    return side.allocation->space == Space::device ? side.allocation->device : device;
  };
  if (home(to) == home(from)) return device_copy_cost(card, 2 * std::max<size_t>(width, 32) * rows);
  return link_copy_cost(card, {home(to) == device ? Engine::upload : Engine::download, width, rows});
}

void copy_on_host(Call& call, Stream& stream, const Side& to, const Side& from) {
  const OperationPtr operation = the<Streams>().issue(stream, nullptr, [&](Operation& copy) {
    copy.name = call.name;
    copy.site = call.site;
    copy.task->cost.time = transfer_time(static_cast<double>(to.width * to.rows), host_cost::kMemcpyGbs);
    carry_out(copy, to, from);
  });
  call.wait_for({operation});
}

void copy(Call& call, const Side& to, const Side& from, cudaMemcpyKind kind, Async async) {
  Stream& stream = stream_of(async.value_or(nullptr));
  if (to.width == 0 || to.rows == 0) return;
  require(to.begin != 0 && from.begin != 0);
  check_direction(call, to, from, kind);
  check_bounds(call, from, Access::read);
  check_bounds(call, to, Access::write);
  if (!to.on_device() && !from.on_device()) return copy_on_host(call, stream, to, from);

  const bool staged = from.allocation == nullptr, within_device = to.on_device() && from.on_device();
  if (staged && !async) call.wait_for(the<Streams>().before_next(stream));
  const trace::Kind shown = within_device    ? trace::Kind::device_copy
                            : to.on_device() ? trace::Kind::upload
                                             : trace::Kind::download;
  const OperationPtr issued = call.issue(stream, shown, [&](Operation& operation, trace::Operation& record) {
    operation.looks_synchronous = !async;
    operation.task->cost = copy_cost(stream.device, to, from);
    carry_out(operation, to, from);
    record.bytes = to.width * to.rows;
    record.pageable = staged || to.allocation == nullptr;
    if (to.contiguous() && from.contiguous()) return;
    record.row_bytes = to.width;
    record.rows = to.rows;
  });
  // CUDA's "API synchronization behavior". A staged upload returns when its last piece is staged, not when it
  // has arrived.
  if (staged) {
    if (to.width * to.rows > kStagedAtOnce) call.hold_until(issued);
  } else if (to.allocation == nullptr || (!async && !within_device)) {
    call.wait_for({issued});
  }
}

void copy_run(Call& call, void* to, const void* from, size_t bytes, cudaMemcpyKind kind, Async async) {
  copy(call, {to, bytes, bytes, 1}, {from, bytes, bytes, 1}, kind, async);
}

void copy_rows(Call& call, const Side& to, const Side& from, cudaMemcpyKind kind, Async async) {
  for (const size_t pitch : {to.pitch, from.pitch})
    require(to.width <= pitch && pitch <= kMostPitch, cudaErrorInvalidPitchValue);
  copy(call, to, from, kind, async);
}

// The blocking form is ordered with both devices' work, and still does not hold the host.
void copy_peer(Call& call, void* to, int to_device, const void* from, int from_device, size_t bytes,
               Async async) {
  card_of(to_device);
  card_of(from_device);
  Streams& streams = the<Streams>();
  const auto join = [&](int device, const OperationPtr& after) {
    streams.issue(streams.legacy(device), after, [](Operation&) {});
  };
  for (const int device : {to_device, from_device}) {
    if (async) break;
    for (const OperationPtr& last : streams.before_next(streams.legacy(device))) join(current_device, last);
  }
  copy_run(call, to, from, bytes, cudaMemcpyDeviceToDevice, async ? async : cudaStreamLegacy);
  const OperationPtr issued = streams.legacy(current_device).last;
  for (const int device : {to_device, from_device}) {
    if (!async) join(device, issued);
  }
}

void* in_symbol(const void* symbol, size_t offset, cudaMemcpyKind kind, cudaMemcpyKind usual) {
  const Range range = symbol_at(symbol).range;
  require(kind == usual || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
          cudaErrorInvalidMemcpyDirection);
  require(offset < range.size());
  return pointer_to(range.begin + offset);
}

void set(Call& call, const Side& to, int value, Async async) {
  Stream& stream = stream_of(async.value_or(nullptr));
  if (to.width == 0 || to.rows == 0) return;
  require(to.width <= to.pitch || to.rows == 1);
  check_bounds(call, to, Access::write);
  if (to.allocation == nullptr && is_new("host-access", call.site)) {
    diagnose("host-access", call.describe() + " is given pageable host memory",
             "pass a device pointer, or use memset");
  }
  require(to.allocation != nullptr);
  const OperationPtr issued =
      call.issue(stream, trace::Kind::memset, [&](Operation& operation, trace::Operation& record) {
        const Card& card = card_of(stream.device);
        record.bytes = to.width * to.rows;
        operation.looks_synchronous = !async;
        operation.task->cost = to.on_device() ? device_copy_cost(card, record.bytes)
                                              : link_copy_cost(card, {Engine::download, record.bytes, 1});
        touch(operation, to, Access::write);
        for (size_t row = 0; row < to.rows; ++row) {
          std::memset(pointer_to(to.row(row).begin), value, to.width);
          if (to.written() != nullptr) to.written()->add(to.row(row));
        }
      });
  if (!async && !to.on_device()) call.wait_for({issued});
}

}  // namespace

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return api([&](Call& call) { copy_run(call, to, from, bytes, kind, kBlocking); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return api([&](Call& call) { copy_run(call, to, from, bytes, kind, stream); });
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                         size_t height, cudaMemcpyKind kind) {
  return api([&](Call& call) {
    copy_rows(call, {to, to_pitch, width, height}, {from, from_pitch, width, height}, kind, kBlocking);
  });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return api([&](Call& call) {
    copy_rows(call, {to, to_pitch, width, height}, {from, from_pitch, width, height}, kind, stream);
  });
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t bytes) {
  return api([&](Call& call) { copy_peer(call, to, to_device, from, from_device, bytes, kBlocking); });
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, size_t bytes,
                                cudaStream_t stream) {
  return api([&](Call& call) { copy_peer(call, to, to_device, from, from_device, bytes, stream); });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return api([&](Call& call) {
    copy_run(call, in_symbol(symbol, offset, kind, cudaMemcpyHostToDevice), from, bytes, kind, kBlocking);
  });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return api([&](Call& call) {
    copy_run(call, in_symbol(symbol, offset, kind, cudaMemcpyHostToDevice), from, bytes, kind, stream);
  });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return api([&](Call& call) {
    copy_run(call, to, in_symbol(symbol, offset, kind, cudaMemcpyDeviceToHost), bytes, kind, kBlocking);
  });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return api([&](Call& call) {
    copy_run(call, to, in_symbol(symbol, offset, kind, cudaMemcpyDeviceToHost), bytes, kind, stream);
  });
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return api([&](Call& call) { set(call, {to, bytes, bytes, 1}, value, kBlocking); });
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return api([&](Call& call) { set(call, {to, bytes, bytes, 1}, value, stream); });
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return api([&](Call& call) { set(call, {to, pitch, width, height}, value, kBlocking); });
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return api([&](Call& call) { set(call, {to, pitch, width, height}, value, stream); });
}
