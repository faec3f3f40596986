#include "lines.h"

#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <map>
#include <string_view>
#include <system_error>
#include <vector>

#include "support/child.h"

namespace gpusim {
namespace {

// For each site, the program's own lines among the calls inlined there, innermost first.
struct KnownLines : std::map<Site, std::vector<std::string>> {};

// The call instruction's offset in the executable, in hexadecimal.
std::string offset_of(Site site) {
  Address base = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* executable, size_t, void* out) {
        *static_cast<Address*>(out) = executable->dlpi_addr;
        return 1;
      },
      &base);
  std::array<char, 24> text{};
  std::snprintf(text.data(), text.size(), "0x%zx", reinterpret_cast<Address>(site) - 1 - base);
  return text.data();
}

bool is_programs_own(std::string_view as_printed) {
  // clang++ finds the standard headers by way of /usr/bin/../lib.
  const std::string line = std::filesystem::path(as_printed).lexically_normal();
  for (const char* other :
       {"??", ":?", "/usr/include/", "/include/c++/", "/gpusim/include/", "/gpusim/runtime/"}) {
    if (line.find(other) != std::string_view::npos) return false;
  }
  return !line.ends_with(":0");
}

// The executable is its standard input, since under an emulator /proc shows others the emulator's.
std::string run_addr2line(std::vector<std::string> words) {
  using namespace support;
  const int executable = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
  words.insert(words.begin(), {"addr2line", "-a", "-i", "-e", "/proc/self/fd/0"});
  std::string output;
  try {
    output = Child({.words = std::move(words),
                    .input = executable < 0 ? kNull : executable,
                    .output = kCapture,
                    .errors = kNull})
                 .wait()
                 .output;
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): lines_to says that there is no line
  }
  close(executable);
  return output;
}

// One run of addr2line serves all the sites that are new.
void look_up(const std::vector<Site>& sites) {
  std::vector<std::vector<std::string>*> wanted;
  std::vector<std::string> offsets;
  for (const Site site : sites) {
    const auto [entry, is_new] = the<KnownLines>().try_emplace(site);
    if (!is_new) continue;
    wanted.push_back(&entry->second);
    offsets.push_back(offset_of(site));
  }
  if (wanted.empty()) return;
  const std::string output = run_addr2line(std::move(offsets));
  size_t answers = 0;  // each starts with its address
  for (std::string_view rest = output; !rest.empty();) {
    std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    line = line.substr(0, line.find(" (discriminator"));
    if (line.starts_with("0x")) {
      ++answers;
    } else if (answers - 1 < wanted.size() && is_programs_own(line)) {
      wanted[answers - 1]->emplace_back(line.substr(line.rfind('/') + 1));
    }
  }
}

}  // namespace

std::string line_of(Site site) {
  look_up({site});
  const std::vector<std::string>& lines = the<KnownLines>()[site];
  return lines.empty() ? "" : lines.front();
}

std::vector<Site> calls_to(Site site) {
  std::array<void*, 32> stack{};
  void** const end = stack.data() + backtrace(stack.data(), stack.size());
  std::vector<Site> calls(std::find(stack.data(), end, site), end);
  return calls;
}

Site own_call(const std::vector<Site>& calls, Site otherwise) {
  look_up(calls);
  const auto own = std::ranges::find_if(calls, [](Site call) { return !line_of(call).empty(); });
  return own != calls.end() ? *own : otherwise;
}

std::string lines_to(Site site) {
  std::vector<Site> sites = calls_to(site);
  if (sites.empty()) sites.push_back(site);
  look_up(sites);
  std::string innermost;
  for (const Site caller : sites) {
    for (const std::string& line : the<KnownLines>()[caller]) {
      if (line.find(".cu:") != std::string::npos)
        return innermost.empty() ? line : innermost.append(" from ") + line;
      if (innermost.empty()) innermost = line;
    }
  }
  return innermost.empty() ? "offset " + offset_of(site) + " (addr2line gave no line)" : innermost;
}

}  // namespace gpusim
