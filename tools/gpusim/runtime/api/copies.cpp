// The calls that copy and set memory, and when they return.

#include <climits>
#include <cstdio>

#include "api/capture.h"
#include "api/copy_checks.h"
#include "api/symbols.h"
#include "api/transfers.h"

using namespace gpusim;

namespace {

// How a call is queued: an Async one names a stream.
using Async = std::optional<cudaStream_t>;
constexpr Async kBlocking = std::nullopt;

// CUDA's "API synchronization behavior". A staged upload returns when its last piece is staged, not when it
// has arrived.
void copy_and_hold(Call& call, Stream& stream, const Side& to, const Side& from, bool async) {
  const bool staged = from.allocation == nullptr && to.on_device();
  const Operations earlier = staged ? the<Streams>().before_next(stream) : Operations{};
  if (staged && !async) call.wait_for(earlier);
  const bool on_host = !to.on_device() && !from.on_device(), on_device = to.on_device() && from.on_device();
  const OperationPtr issued = submit(call, request::Copy{to, from}, {&stream, {}, !async});
  if (staged) {
    if (to.bytes() <= kStagedAtOnce) return;
    call.hold_until(issued);
    for (const OperationPtr& operation : earlier) the<Streams>().note_luck(*operation, call);
  } else if (on_host || (!async && !on_device)) {
    call.wait_for({issued});
  } else if (to.allocation == nullptr) {
    call.happen_to_wait_for({issued});
  }
}

// The blocking forms of a copy between devices follow all their earlier work and precede all their later
// work, and still do not hold the host. With only one device in it, cards let non-blocking streams run on
// regardless.
void copy_between(Call& call, Stream& stream, const Side& to, const Side& from,
                  const std::set<int>& devices) {
  Streams& streams = the<Streams>();
  const auto order = [&](Operations all) {
    return devices.size() > 1 ? AlsoAfter{.in_fact = std::move(all)} : AlsoAfter{.on_paper = std::move(all)};
  };
  Operations earlier;
  for (const int device : devices) std::ranges::copy(streams.last_on(device), std::back_inserter(earlier));
  const OperationPtr issued = submit(call, request::Copy{to, from}, {&stream, order(earlier), true});
  for (const int device : devices) streams.fence(device, order({issued}));
}

// `peers` are the devices that cudaMemcpyPeer names.
void copy(Call& call, const Side& to, const Side& from, cudaMemcpyKind kind, Async async,
          Pointers pointers = Pointers::both, std::set<int> peers = {}) {
  Stream& stream = stream_of(async.value_or(nullptr));
  call.builds_graph = is_capturing(stream);
  if (!check_copy(call, to, from, kind, pointers)) return;
  // A blocking copy of managed memory is over when it returns, wherever the pages are.
  if (call.builds_graph || (!async && (to.is_managed() || from.is_managed()))) {
    const OperationPtr issued = submit(call, request::Copy{to, from}, {&stream, {}, !async});
    if (issued) call.wait_for({issued});
    return;
  }
  const bool on_device = to.on_device() && from.on_device();
  if (on_device && to.home(stream.device) != from.home(stream.device))
    peers.insert({to.home(stream.device), from.home(stream.device)});
  if (async || !on_device || peers.empty()) return copy_and_hold(call, stream, to, from, async.has_value());
  copy_between(call, stream, to, from, peers);
}

void copy_run(Call& call, void* to, size_t to_room, const void* from, size_t from_room, size_t bytes,
              cudaMemcpyKind kind, Async async) {
  bytes = within_room(call, one_row(from, bytes), from_room, Access::read);
  bytes = within_room(call, one_row(to, bytes), to_room, Access::write);
  copy(call, one_row(to, bytes), one_row(from, bytes), kind, async);
}

void copy_rows(Call& call, const Side& to, const Side& from, cudaMemcpyKind kind, Async async) {
  const cudaError_t code = to.rows == 1 ? cudaErrorInvalidValue : cudaErrorInvalidPitchValue;
  require_pitch(to, "destination", code);
  require_pitch(from, "source", code);
  copy(call, to, from, kind, async);
}

void copy_peer(Call& call, void* to, int to_device, const void* from, int from_device, size_t bytes,
               Async async) {
  card_of(to_device);
  card_of(from_device);
  copy(call, one_row(to, bytes), one_row(from, bytes), cudaMemcpyDeviceToDevice, async, Pointers::both,
       {to_device, from_device, current_device});
}

Side in_symbol(const Call& call, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
               cudaMemcpyKind usual) {
  const Range range = symbol_at(call, symbol).range;
  if (kind != usual && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault) {
    refuse(std::string("its kind does not copy ") + (usual == cudaMemcpyHostToDevice ? "to" : "from") +
               " the device",
           "leave the kind out; it comes after the offset", cudaErrorInvalidMemcpyDirection);
  }
  if (offset >= range.size() && bytes > 0) {
    refuse("its offset is " + with_commas(offset) + ", and the variable has " + with_commas(range.size()) +
               " bytes",
           "give the size and then the offset, in bytes, and the kind after them");
  }
  if (offset > 0 && offset <= cudaMemcpyDefault && !range.holds(range.begin + offset, bytes) &&
      is_new("out-of-bounds", call.site)) {
    diagnose("out-of-bounds",
             call.describe() + " copies " + with_commas(bytes) + " bytes at offset " +
                 std::to_string(offset) + " of a variable that has " + with_commas(range.size()),
             "the fourth argument is an offset, and the cudaMemcpyKind is the fifth; both can be left out");
  }
  return one_row(pointer_to(range.begin + offset), bytes);
}

void copy_to_symbol(Call& call, const void* symbol, const void* from, size_t bytes, size_t offset,
                    cudaMemcpyKind kind, Async async) {
  const Side to = in_symbol(call, symbol, bytes, offset, kind, cudaMemcpyHostToDevice);
  copy(call, to, one_row(from, bytes), kind, async, Pointers::source);
}

void copy_from_symbol(Call& call, void* to, const void* symbol, size_t bytes, size_t offset,
                      cudaMemcpyKind kind, Async async) {
  const Side from = in_symbol(call, symbol, bytes, offset, kind, cudaMemcpyDeviceToHost);
  copy(call, one_row(to, bytes), from, kind, async, Pointers::destination);
}

void copy_box(Call& call, const cudaMemcpy3DParms& box, Async async) {
  copy(call, destination_of(box), source_of(box), box.kind, async);
}

void name_fill(CallAt call, const std::string& value, int as_int) {
  if (!is_new("wrong-value", call.site)) return;
  diagnose("wrong-value",
           call.describe() + " is given " + value + ", but it sets bytes and not elements: each becomes " +
               std::to_string(as_int & 0xFF),
           "fill the array in a kernel, or upload it; the order is pointer, value, size");
}

void set(Call& call, const Side& to, int value, Async async) {
  const bool bytes_differ = static_cast<unsigned>(value) != (value & 0xFFU) * 0x01010101U;
  if ((value < -128 || value > 255) && bytes_differ)
    name_fill(call, "the value " + std::to_string(value), value);
  Stream& stream = stream_of(async.value_or(nullptr));
  if (to.width == 0 || to.rows == 0) return;
  call.builds_graph = is_capturing(stream);
  check_set(call, to);
  const OperationPtr issued =
      submit(call, request::Set{to, static_cast<unsigned char>(value)}, {&stream, {}, !async});
  if (!async && to.allocation->host_may_use()) call.wait_for({issued});
}

void set_box(Call& call, const cudaPitchedPtr& to, int value, cudaExtent extent, Async async) {
  try {
    set(call, box_in(to, {}, extent, "destination"), value, async);
  } catch (Refusal& refusal) {
    if (refusal.code == cudaErrorInvalidPitchValue)
      refusal.code = cudaErrorInvalidValue;  // as for any memset
    throw;
  }
}

}  // namespace

int gpusim::byte_to_set(const char* call, double value) {
  if (value == 0) return 0;
  const Lock lock;
  const int as_int = value > INT_MIN && value < INT_MAX ? static_cast<int>(value) : 0;
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%g", value);
  name_fill({call, __builtin_return_address(0)}, std::string("the floating-point value ") + text.data(),
            as_int);
  return as_int & 0xFF;
}

cudaError_t gpusim_copy_now(void* to, size_t to_room, const void* from, size_t from_room, size_t bytes,
                            cudaMemcpyKind kind) {
  return api([&](Call& call) { copy_run(call, to, to_room, from, from_room, bytes, kind, kBlocking); },
             Needs::device, "cudaMemcpy");
}

cudaError_t gpusim_copy_async(void* to, size_t to_room, const void* from, size_t from_room, size_t bytes,
                              cudaMemcpyKind kind, cudaStream_t stream) {
  return api([&](Call& call) { copy_run(call, to, to_room, from, from_room, bytes, kind, stream); },
             Needs::device, "cudaMemcpyAsync");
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
  return api([&](Call& call) { copy_to_symbol(call, symbol, from, bytes, offset, kind, kBlocking); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return api([&](Call& call) { copy_to_symbol(call, symbol, from, bytes, offset, kind, stream); });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return api([&](Call& call) { copy_from_symbol(call, to, symbol, bytes, offset, kind, kBlocking); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return api([&](Call& call) { copy_from_symbol(call, to, symbol, bytes, offset, kind, stream); });
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return api([&](Call& call) { set(call, one_row(to, bytes), value, kBlocking); });
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return api([&](Call& call) { set(call, one_row(to, bytes), value, stream); });
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return api([&](Call& call) { set(call, {to, pitch, width, height}, value, kBlocking); });
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return api([&](Call& call) { set(call, {to, pitch, width, height}, value, stream); });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* parameters) {
  return api([&](Call& call) { copy_box(call, in(parameters), kBlocking); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* parameters, cudaStream_t stream) {
  return api([&](Call& call) { copy_box(call, in(parameters), stream); });
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return api([&](Call& call) { set_box(call, to, value, extent, kBlocking); });
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent, cudaStream_t stream) {
  return api([&](Call& call) { set_box(call, to, value, extent, stream); });
}
