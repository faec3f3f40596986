// A lesson program's command line.
#pragma once

#include <charconv>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "../sizes.h"

// What a program says about itself.
struct Spec {
  const char* about = "";
  size_t gpu_n = 32 * Mi;  // N when none is given
  size_t simulated_n = Mi;
  size_t host_bytes = 8;  // memory needed for each element, so that too large an N is refused at once
  size_t device_bytes = 8;
  std::optional<int> work = std::nullopt;  // the default of --work, if it is taken; 0: the program chooses
  int simulated_work = 0;                  // in its place on the simulator, unless 0
  bool takes_devices = false;
  bool takes_threads = false;
  bool takes_files = false;
  bool takes_sync = false;
};

// What the user asked for.
struct Options {
  size_t n = 0;
  int work = 1;
  std::vector<int> devices = {};
  size_t threads = 0;        // 0: the program chooses
  std::string in_path = {};  // both empty, or both given
  std::string out_path = {};
  bool sync = false;
  bool help = false;
};

struct UsageError : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

inline size_t parse_number(std::string_view text, const std::string& name, size_t least, size_t most) {
  size_t value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || stop != text.data() + text.size() || value < least || value > most) {
    throw UsageError(name + " must be a whole number from " + std::to_string(least) + " to " +
                     std::to_string(most) + ", not '" + std::string(text) + "'");
  }
  return value;
}

// 1000003, 64K, 32M or 2G. The suffixes are powers of 1024.
inline size_t parse_count(std::string_view text) {
  const size_t suffix = text.empty() ? std::string_view::npos : std::string_view("KkMmGg").find(text.back());
  const size_t scale = suffix == std::string_view::npos ? 1 : Ki << (suffix / 2 * 10);
  try {
    return scale * parse_number(text.substr(0, text.size() - (scale > 1 ? 1 : 0)), "N", 1, Mi * Mi / scale);
  } catch (const UsageError&) {
    throw UsageError("N must be a count from 1 to 1024G, such as 1000003, 64K or 32M, not '" +
                     std::string(text) + "'");
  }
}

inline std::vector<int> parse_devices(std::string_view list) {
  std::vector<int> devices;
  for (size_t start = 0; start <= list.size();) {
    const size_t comma = std::min(list.find(',', start), list.size());
    devices.push_back(static_cast<int>(parse_number(list.substr(start, comma - start), "a device", 0, 63)));
    start = comma + 1;
  }
  if (devices.size() > 64) throw UsageError("--devices takes at most 64 entries");
  return devices;
}

inline Options parse_options(const std::vector<std::string>& args, const Spec& spec, size_t default_n) {
  Options options{.n = default_n, .work = spec.work.value_or(1)};
  std::vector<std::string> operands;
  for (size_t i = 0; i < args.size(); ++i) {
    const std::string& arg = args[i];
    const auto value = [&]() -> const std::string& {
      if (++i == args.size()) throw UsageError(arg + " needs a value");
      return args[i];
    };
    if (arg == "--help" || arg == "-h") return {.help = true};
    if (arg == "--work" && spec.work) {
      options.work = static_cast<int>(parse_number(value(), arg, 1, 65536));
    } else if (arg == "--devices" && spec.takes_devices) {
      options.devices = parse_devices(value());
    } else if (arg == "--threads" && spec.takes_threads) {
      options.threads = parse_number(value(), arg, 1, 256);
    } else if (arg == "--sync" && spec.takes_sync) {
      options.sync = true;
    } else if (arg.starts_with('-')) {
      throw UsageError("unknown option '" + arg + "'; see --help");
    } else {
      operands.push_back(arg);
    }
  }
  if (operands.size() == 1) {
    options.n = parse_count(operands[0]);
  } else if (operands.size() == 2 && spec.takes_files) {
    if (operands[0].empty() || operands[1].empty()) throw UsageError("a file name is empty");
    options.in_path = operands[0];
    options.out_path = operands[1];
  } else if (!operands.empty()) {
    throw UsageError("too many arguments; see --help");
  }
  return options;
}

inline std::string usage(const std::string& program, const Spec& spec, size_t default_n) {
  std::string text = "usage: " + program + (spec.takes_files ? " [N | IN OUT]" : " [N]") + " [options]\n\n" +
                     spec.about + "\n\n" +
                     "  N               elements, such as 1000003, 64K or 32M (default " +
                     std::to_string(default_n) + ")\n";
  if (spec.takes_files)
    text += "  IN OUT          files of raw float32; without them, N floats are made up\n";
  if (spec.work) {
    text += "  --work K        cosines an element (default " +
            (*spec.work > 0 ? std::to_string(*spec.work) : "chosen to suit the card") + ")\n";
  }
  if (spec.takes_devices)
    text += "  --devices LIST  a GPU worker on each, such as 0,1 or 0,0 (default: all)\n";
  if (spec.takes_threads) text += "  --threads T     CPU threads that do the work (default: by the cores)\n";
  if (spec.takes_sync) text += "  --sync          wait for the GPU after every launch\n";
  return text + "  --help          this text\n";
}
