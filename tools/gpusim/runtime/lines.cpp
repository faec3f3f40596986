#include "lines.h"

#include <dlfcn.h>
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

// Where a call instruction is: in the executable or a shared library, and at what offset, in hexadecimal.
struct InFile {
  std::string file, offset;
};

InFile place_of(Site site) {
  Dl_info ignored;
  link_map* object = nullptr;
  if (dladdr1(site, &ignored, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0)
    object = _r_debug.r_map;
  std::array<char, 24> offset{};
  std::snprintf(offset.data(), offset.size(), "0x%zx", reinterpret_cast<Address>(site) - 1 - object->l_addr);
  return {*object->l_name != 0 ? object->l_name : "/proc/self/exe", offset.data()};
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

// The file is its standard input, since under an emulator /proc shows others the emulator's.
std::string run_addr2line(const std::string& file, std::vector<std::string> words) {
  using namespace support;
  const int executable = open(file.c_str(), O_RDONLY | O_CLOEXEC);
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

using Questions = std::vector<std::pair<std::string, std::vector<std::string>*>>;  // an offset, and its lines

void ask(const std::string& file, const Questions& wanted) {
  std::vector<std::string> offsets;
  offsets.reserve(wanted.size());
  for (const auto& [offset, lines] : wanted) offsets.push_back(offset);
  const std::string output = run_addr2line(file, std::move(offsets));
  size_t answers = 0;  // each starts with its address
  for (std::string_view rest = output; !rest.empty();) {
    std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    line = line.substr(0, line.find(" (discriminator"));
    if (line.starts_with("0x")) {
      ++answers;
    } else if (answers - 1 < wanted.size() && is_programs_own(line)) {
      wanted[answers - 1].second->emplace_back(line.substr(line.rfind('/') + 1));
    }
  }
}

}  // namespace

// The system's libraries have no line of the program's, and are slow to read.
void find_lines(const std::vector<Site>& sites) {
  std::map<std::string, Questions> by_file;
  for (const Site site : sites) {
    const auto [entry, is_new] = the<KnownLines>().try_emplace(site);
    if (!is_new || site == nullptr) continue;
    const InFile place = place_of(site);
    if (!place.file.starts_with("/lib") && !place.file.starts_with("/usr/lib"))
      by_file[place.file].emplace_back(place.offset, &entry->second);
  }
  for (const auto& [file, wanted] : by_file) ask(file, wanted);
}

std::string line_of(Site site) {
  find_lines({site});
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
  find_lines(calls);
  const auto own = std::ranges::find_if(calls, [](Site call) { return !line_of(call).empty(); });
  return own != calls.end() ? *own : otherwise;
}

std::string lines_to(Site site) {
  std::vector<Site> sites = calls_to(site);
  if (sites.empty()) sites.push_back(site);
  find_lines(sites);
  std::string innermost;
  for (const Site caller : sites) {
    for (const std::string& line : the<KnownLines>()[caller]) {
      if (line.find(".cu:") != std::string::npos)
        return innermost.empty() ? line : innermost.append(" from ") + line;
      if (innermost.empty()) innermost = line;
    }
  }
  return innermost.empty() ? "offset " + place_of(site).offset + " (addr2line gave no line)" : innermost;
}

}  // namespace gpusim
