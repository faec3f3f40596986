#include "api/copy_checks.h"

#include "api/symbols.h"
#include "memory/heap.h"

namespace gpusim {
namespace {

void require_pointer(const Side& side, const char* role) {
  if (side.begin == 0)
    refuse(std::string("its ") + role + " is a null pointer",
           "allocate it first, and see that this succeeds");
}

void check_bounds(const Call& call, const Side& side, Access access) {
  if (side.width >= (size_t{1} << 47) ||
      side.rows >=
          (size_t{1} << 47) /
              std::max<size_t>({side.pitch, side.slice_pitch / std::max<size_t>(side.slice_rows, 1), 1})) {
    refuse((side.rows > 1 ? with_commas(side.rows) + " rows of " : "") + with_commas(side.width) +
               " bytes are more than any memory holds",
           "look for a size that has gone negative or has overflowed an int");
  }
  const Allocation* allocation = side.allocation;
  if (allocation == nullptr) {
    if (within_room(call, side, room_in_heap(side.span()), access) == side.span().size()) return;
    throw Refusal{cudaErrorInvalidValue};
  }
  if ((!allocation->freed || (allocation->of_graph && call.builds_graph)) &&
      allocation->range.holds(side.begin, side.span().size()))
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

void require_writable(const Side& to) {
  if (to.allocation == nullptr || !to.allocation->read_only()) return;
  refuse("it would write " + to.allocation->describe(to.begin) + ", which is read-only for the device",
         "register it without cudaHostRegisterReadOnly");
}

bool says_to_device(cudaMemcpyKind kind) { return kind != cudaMemcpyDefault && (kind & 1) != 0; }
bool says_from_device(cudaMemcpyKind kind) { return kind != cudaMemcpyDefault && (kind & 2) != 0; }

// Pinned memory may stand for either side, since the device has it mapped.
void check_direction(const Call& call, const Side& to, const Side& from, cudaMemcpyKind kind) {
  if (kind < cudaMemcpyHostToHost || kind > cudaMemcpyDefault) {
    refuse("its kind is " + std::to_string(kind), "pass a cudaMemcpyKind, after the size",
           cudaErrorInvalidMemcpyDirection);
  }
  static constexpr std::array kKinds = {"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice",
                                        "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice"};
  const auto fits = [](const Side& side, bool said_device) {
    return said_device ? side.allocation != nullptr : !side.on_device() || side.is_managed();
  };
  if (kind == cudaMemcpyDefault || (fits(to, says_to_device(kind)) && fits(from, says_from_device(kind))))
    return;
  if (is_new("wrong-direction", call.site)) {
    const auto where = [](const Side& side) { return side.on_device() ? "device" : "host"; };
    diagnose("wrong-direction",
             call.describe() + " says " + kKinds[kind] + " but copies from " + where(from) + " memory to " +
                 where(to) + " memory",
             !to.on_device() && !from.on_device()
                 ? "see that the device's pointer is one from cudaMalloc, and has not been freed"
                 : std::string("the destination comes first; if the pointers are right, say ") +
                       kKinds[(from.on_device() ? 2 : 0) + (to.on_device() ? 1 : 0)]);
  }
  // CUDA goes by the pointers and makes the copy, unless what is said to be on the device is pageable.
  if ((says_to_device(kind) && to.allocation == nullptr) ||
      (says_from_device(kind) && from.allocation == nullptr))
    throw Refusal{cudaErrorInvalidValue};
}

// A copy onto itself changes nothing, in whatever order its bytes move.
void check_overlap(const Call& call, const Side& to, const Side& from) {
  if (to.span().common(from.span()).empty() || (to.begin == from.begin && to.span() == from.span())) return;
  for (size_t i = 0, k = 0; i < to.rows && k < from.rows; ++(to.row(i).end < from.row(k).end ? i : k)) {
    const Range both = to.row(i).common(from.row(k));
    if (both.empty()) continue;
    if (!is_new("race", call.site, call.site)) return;
    return diagnose("race",
                    call.describe() +
                        " writes memory that it also reads, and its bytes may move in any order" +
                        (to.allocation != nullptr ? ": " + to.allocation->describe(both.begin) : ""),
                    "copy to another buffer, since the two ends of a copy must not overlap");
  }
}

// A card takes the host's address of a device variable for ordinary host memory.
bool is_given_a_variable(const Call& call, const Side& to, const Side& from, cudaMemcpyKind kind,
                         Pointers pointers) {
  const bool bad_to = pointers != Pointers::source && name_if_hosts_address(call, to.begin),
             bad_from = pointers != Pointers::destination && name_if_hosts_address(call, from.begin);
  if ((bad_to && says_to_device(kind)) || (bad_from && says_from_device(kind)))
    throw Refusal{cudaErrorInvalidValue};
  return bad_to || bad_from;
}

}  // namespace

size_t within_room(const Call& call, const Side& side, size_t room, Access access) {
  const size_t bytes = side.span().size();
  if (bytes <= room || side.allocation != nullptr || side.begin < kNearNull) return bytes;
  if (is_new("out-of-bounds", call.site)) {
    diagnose(
        "out-of-bounds",
        call.describe() + ' ' + verb(access) + ' ' + with_commas(bytes) +
            " bytes of a host object that has " + with_commas(room),
        side.rows > 1
            ? "give each end its own pitch; that of a plain host array is a row's width in bytes"
            : "allocate and copy the same number of bytes, and pass a pointer itself or a vector's data(), "
              "not the address of either");
  }
  return room;
}

void require_pitch(const Side& side, const char* role, cudaError_t code) {
  if (side.width <= side.pitch && side.pitch <= kMostPitch) return;
  refuse(std::string("the ") + role + "'s pitch is " + with_commas(side.pitch) + " bytes; " +
             (side.pitch > kMostPitch ? "the most is " + with_commas(kMostPitch)
                                      : "the least is the width, " + with_commas(side.width)),
         "give each pitch in bytes after its own pointer, and then the width in bytes and the height in rows",
         code);
}

Side box_in(const cudaPitchedPtr& volume, cudaPos corner, cudaExtent extent, const char* role) {
  size_t rows = 0;
  if (__builtin_mul_overflow(extent.height, extent.depth, &rows)) rows = SIZE_MAX;
  const size_t slice_pitch = volume.pitch * volume.ysize;
  Rows box{address_of(volume.ptr) + corner.z * slice_pitch + corner.y * volume.pitch + corner.x, volume.pitch,
           extent.width, rows};
  if (extent.width == 0 || rows == 0) return Side(box);
  if (rows == 1 && volume.pitch == 0) box.pitch = extent.width;
  if (rows > 1) require_pitch(Side(box), role, cudaErrorInvalidPitchValue);
  const char* const fix =
      "give widths, x and the pitch in bytes, heights and ysize in rows, and depths in slices";
  if (corner.x + extent.width > box.pitch) {
    refuse(std::string("the ") + role + "'s rows end at byte " + with_commas(corner.x + extent.width) +
               "; its pitch is " + with_commas(box.pitch),
           fix);
  }
  if (corner.y + extent.height > volume.ysize && (extent.depth > 1 || volume.ysize != 0)) {
    refuse(std::string("the ") + role + "'s slices need " + with_commas(corner.y + extent.height) +
               " rows; its ysize is " + with_commas(volume.ysize),
           fix, extent.depth > 1 ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue);
  }
  if (extent.depth > 1 && extent.height != volume.ysize)
    box.slice_rows = extent.height, box.slice_pitch = slice_pitch;
  return Side(box);
}

bool check_copy(const Call& call, const Side& to, const Side& from, cudaMemcpyKind kind, Pointers pointers) {
  if (is_given_a_variable(call, to, from, kind, pointers) || to.width == 0 || to.rows == 0) return false;
  require_pointer(to, "destination");
  require_pointer(from, "source");
  check_direction(call, to, from, kind);
  check_bounds(call, from, Access::read);
  check_bounds(call, to, Access::write);
  if (from.on_device()) require_writable(to);
  check_overlap(call, to, from);
  return true;
}

void check_set(const Call& call, const Side& to) {
  if (to.rows > 1) require_pitch(to, "destination", cudaErrorInvalidValue);
  require_pointer(to, "destination");
  if (name_if_hosts_address(call, to.begin)) throw Refusal{cudaErrorInvalidValue};
  check_bounds(call, to, Access::write);
  if (to.allocation == nullptr) {
    if (is_new("host-access", call.site)) {
      diagnose("host-access", call.describe() + " is given pageable host memory",
               "pass a device pointer, or use memset");
    }
    throw Refusal{cudaErrorInvalidValue};
  }
  require_writable(to);
}

}  // namespace gpusim
