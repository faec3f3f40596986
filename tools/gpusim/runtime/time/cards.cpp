#include "time/cards.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <deque>
#include <string>
#include <utility>

#include "report.h"

namespace gpusim {
namespace {

constexpr int kWide = 2147483647;

constexpr Host kH100Host{22, 14, 140, 16 << 20}, kH200Host{25, 13, 140, 64 << 20};

// docs/gpusim.md gives the source of each figure, and says which are estimates.
// clang-format off
constexpr std::array<Card, 9> kCards = {{
  {"c1060", "Tesla C1060",
   {1, 3,  512, {65535, 65535,     1}, 16,  4096}, {1,   1, 0, true,  false},
   { 30, 1024,  8,  16,   8, 1.296,  8}, { 102,  512,     0, 0.45},
   { 5.5,  5.5,  8.8,  8.8,  -1}, {3.0,  3.0,  3.0}, { 15, 130,  15, 130,   33}, kH100Host},
  {"c2050", "Tesla C2050",
   {2, 0, 1024, {65535, 65535, 65535}, 48,  3072}, {2,  16, 0, true,  true},
   { 14, 1536,  8,  48,  32, 1.15,   2}, { 144,  384,   768, 0.50},
   { 6.0,  6.3,  9.6,  9.6,   0}, {3.3,  3.3,  3.3}, { 15, 130,  15, 130,   33}, kH100Host},
  {"gtx680", "GeForce GTX 680",
   {3, 0, 1024, {kWide, 65535, 65535}, 48,  2048}, {1,  16, 0, true,  true},
   {  8, 2048, 16,  48, 128, 1.006, 16}, { 192,  256,   512, 0.35},
   {11.0, 11.0, 17.6, 17.6,   0}, {5.0,  5.0,  5.0}, {  8,  15,  10, 155,    5}, kH100Host},
  {"k20c", "Tesla K20c",
   {3, 5, 1024, {kWide, 65535, 65535}, 48,  4800}, {2,  32, 1, false, false},
   { 13, 2048, 16,  48, 128, 0.706,  2}, { 208,  320,  1280, 0.45},
   { 6.3,  6.9, 10.4, 10.4,   0}, {3.3,  3.3,  3.3}, {  8,  15,  10, 155,    5}, kH100Host},
  {"t4", "Tesla T4",
   {7, 5, 1024, {kWide, 65535, 65535}, 48, 15360}, {2, 128, 5, false, false},
   { 40, 1024, 16,  64,  64, 1.59,  32}, { 320,  256,  4096, 0.40},
   {12.3, 13.1, 20.0, 20.0,   0}, {5.0,  5.0,  5.0}, {  3,   5,   5, 155,    2}, kH100Host},
  {"a100", "NVIDIA A100",
   {8, 0, 1024, {kWide, 65535, 65535}, 48, 40441}, {2, 128, 5, false, false},
   {108, 2048, 32, 164,  64, 1.41,   2}, {1555, 5120, 40960, 0.50},
   {25.0, 26.0, 42.0, 40.0, 270}, {7.5, 10.0, 12.0}, {  2,   2, 3.9, 210,  1.8}, kH100Host},
  {"rtx4060", "NVIDIA GeForce RTX 4060",
   {8, 9, 1024, {kWide, 65535, 65535}, 48,  8188}, {2, 128, 5, false, false},
   { 24, 1536, 24, 100, 128, 2.46,  64}, { 272,  128, 24576, 0.35},
   {12.5, 13.0, 21.0, 20.0,  -1}, {7.5, 10.0, 11.0}, {  2,   2, 3.9, 210,  1.8}, kH100Host},
  {"h100", "NVIDIA H100",
   {9, 0, 1024, {kWide, 65535, 65535}, 48, 81559}, {2, 128, 5, false, false},
   {132, 2048, 32, 228, 128, 1.98,   2}, {3352, 5120, 51200, 0.55},
   {47.0, 50.0, 58.5, 72.0, 400}, {7.5, 10.0, 12.0}, {1.5, 1.4, 3.9, 210,  1.8}, kH100Host},
  {"h200", "NVIDIA H200",
   {9, 0, 1024, {kWide, 65535, 65535}, 48, 143771}, {2, 128, 5, false, false},
   {132, 2048, 32, 228, 128, 1.98,   2}, {4814, 6016, 61440, 0.55},
   {54.8, 54.8, 99.0, 84.0, 400}, {7.2, 11.3, 12.2}, {1.4, 1.3, 3.9, 200,  1.8}, kH200Host},
}};
// clang-format on

const Card* find_card(const std::string& id) {
  std::string known;
  for (const Card& card : kCards) {
    if (id == card.id) return &card;
    known.append(" ").append(card.id);
  }
  stop(2, "GPUSIM_DEVICES names the unknown card '" + id + "'; the cards are" + known);
}

// "t4", or "t4:512M" for one with less memory.
Card chosen_card(const std::string& choice) {
  const size_t colon = choice.find(':');
  Card card = *find_card(choice.substr(0, colon));
  if (colon == std::string::npos) return card;
  std::uint32_t count = 0;
  const char* const end = choice.data() + choice.size();
  const std::string_view unit(std::from_chars(choice.data() + colon + 1, end, count).ptr, end);
  const std::uint64_t mib = unit == "m" ? count : unit == "g" ? count * std::uint64_t{1024} : 0;
  if (mib == 0 || std::cmp_greater(mib, card.limits.memory_mib)) {
    stop(2, "GPUSIM_DEVICES has '" + choice +
                "'; after the colon comes the card's memory, such as 512M or 2G, from 1M to " +
                std::to_string(card.limits.memory_mib) + 'M');
  }
  card.limits.memory_mib = static_cast<int>(mib);
  return card;
}

constinit const Host* chosen_host = &kH100Host;

struct Chosen : std::vector<const Card*> {
  std::deque<Card> kept;

  Chosen() {
    const char* setting = std::getenv("GPUSIM_DEVICES");
    std::string id;
    for (const unsigned char c :
         std::string(setting != nullptr && *setting != '\0' ? setting : "h100,h100") + ',') {
      if (c == ',') {
        push_back(&kept.emplace_back(chosen_card(id)));
        id.clear();
      } else if (std::isspace(c) == 0) {
        id += static_cast<char>(std::tolower(c));
      }
    }
    if (size() > 64) stop(2, "GPUSIM_DEVICES names more than 64 cards");
    chosen_host = &front()->host;
  }
};

}  // namespace

const std::vector<const Card*>& cards() { return the<Chosen>(); }

// A program may still choose its cards until it first needs them.
const Host& modelled_host() { return *chosen_host; }

bool may_be_peers(const Card& a, const Card& b) {
  return std::string_view(a.id) == b.id && a.link.nvlink_gbs >= 0;
}

int kernel_queues() {
  static const int count = [] {
    const char* setting = std::getenv("CUDA_DEVICE_MAX_CONNECTIONS");
    const long asked = setting != nullptr ? std::strtol(setting, nullptr, 10) : 0;
    return asked > 0 ? static_cast<int>(std::min<long>(asked, kCopyQueues)) : 8;
  }();
  return count;
}

bool loads_lazily(const Card& card) {
  const char* setting = std::getenv("CUDA_MODULE_LOADING");
  return card.limits.major >= 7 && (setting == nullptr || std::string_view(setting) != "EAGER");
}

size_t reserved_shared(const Card& card) { return card.limits.major >= 8 ? 1024 : 0; }

size_t most_shared_on_request(const Card& card) {
  return card.sm.shared_kib * size_t{1024} - reserved_shared(card);
}

int resident_blocks(const Card& card, size_t threads, size_t shared_bytes) {
  const size_t by_threads = card.sm.threads / ((threads + 31) / 32 * 32);
  const size_t by_shared =
      card.sm.shared_kib * size_t{1024} / std::max<size_t>(shared_bytes + reserved_shared(card), 1);
  return static_cast<int>(std::min({by_threads, by_shared, static_cast<size_t>(card.sm.blocks)}));
}

}  // namespace gpusim
