// Choosing devices, waiting for them, and joining them as peers.

#include <bit>

#include "api/call.h"
#include "api/capture.h"
#include "api/events.h"
#include "api/functions.h"
#include "api/kernel_output.h"
#include "api/pools.h"
#include "api/work.h"
#include "kernel/accesses.h"

using namespace gpusim;

namespace {

std::array<unsigned, 64> device_flags{};

}  // namespace

bool gpusim::can_be_peers(int a, int b) { return may_be_peers(card_of(a), card_of(b)) && a != b; }

cudaError_t cudaDriverGetVersion(int* version) {
  return api([&] { out(version) = CUDART_VERSION; }, Needs::nothing);
}
cudaError_t cudaRuntimeGetVersion(int* version) {
  return api([&] { out(version) = CUDART_VERSION; }, Needs::nothing);
}
cudaError_t cudaGetDeviceCount(int* count) {
  return api([&] { out(count) = static_cast<int>(cards().size()); }, Needs::nothing);
}
cudaError_t cudaGetDevice(int* device) {
  return api([&] { out(device) = current_device; }, Needs::nothing);
}

cudaError_t cudaSetDevice(int device) {
  return api(
      [&] {
        card_of(device);
        current_device = device;
      },
      Needs::nothing);
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return api([&] { out(flags) = device_flags[current_device] | cudaDeviceMapHost; }, Needs::nothing);
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return api(
      [&] {
        require_flags(flags, 0xFF, "the cudaDeviceSchedule flags or cudaDeviceMapHost");
        if (std::popcount(flags & cudaDeviceScheduleMask) > 1)
          refuse("its flags name more than one way of waiting", "pass one cudaDeviceSchedule flag");
        device_flags[current_device] = flags;
      },
      Needs::nothing);
}

cudaError_t cudaDeviceSynchronize() {
  return api([](Call& call) {
    require_no_capture_on(call, current_device);
    call.wait_for(the<Streams>().last_on(current_device));
    trim_pools(call);
  });
}

// A kernel's fault outlives it: only the end of the process clears that.
cudaError_t cudaDeviceReset() {
  return api(
      [](Call& call) {
        for (const OperationPtr& last : the<Streams>().last_on(current_device)) {
          call.hold_until(last);
          the<Streams>().note_luck(*last, call);
        }
        flush_text_of(current_device);
        the<Streams>().destroy_all(current_device, call);
        drop_captures(current_device);
        destroy_events(current_device, call);
        drop_memory_of(current_device);
        std::erase_if(the<KernelSettings>(),
                      [](const auto& entry) { return entry.first.first == current_device; });
        std::erase_if(the<Peers>(), [](auto pair) {
          return pair.first == current_device || pair.second == current_device;
        });
      },
      Needs::nothing);
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return api([&] { out(can) = static_cast<int>(can_be_peers(device, peer)); }, Needs::nothing);
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int device, int peer) {
  return api(
      [&] {
        const bool can = can_be_peers(device, peer);
        if (device == peer)
          refuse("both devices are " + std::to_string(peer), "name two", cudaErrorInvalidDevice);
        out(value) = static_cast<int>(can && attribute == cudaDevP2PAttrAccessSupported);
      },
      Needs::nothing);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return api([&] {
    require_flags(flags, 0, "0");
    if (!can_be_peers(current_device, peer)) {
      refuse("device " + std::to_string(current_device) + ", the current one, cannot have device " +
                 std::to_string(peer) + " as a peer",
             "call cudaSetDevice first, and ask cudaDeviceCanAccessPeer", cudaErrorInvalidDevice);
    }
    if (!the<Peers>().emplace(current_device, peer).second) throw Refusal{cudaErrorPeerAccessAlreadyEnabled};
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return api([&] {
    card_of(peer);
    if (the<Peers>().erase({current_device, peer}) == 1) return;
    refuse("device " + std::to_string(current_device) + ", the current one, has no access to device " +
               std::to_string(peer),
           "make the same device current as for cudaDeviceEnablePeerAccess", cudaErrorPeerAccessNotEnabled);
  });
}
