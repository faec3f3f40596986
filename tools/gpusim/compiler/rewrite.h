// Turns preprocessed CUDA C++ into C++, by the passes in passes.h.

#pragma once

#include <memory>
#include <utility>

#include "spaces.h"

namespace gpusim {

// Every member throws a Refusal for what is malformed, would not pass nvcc, or is not simulated.
class Translation {
 public:
  // `for_device` is the same file with __CUDA_ARCH__ defined, or null if it does not name that.
  explicit Translation(std::unique_ptr<Source> for_host, const Source* for_device = nullptr,
                       const Dialect& dialect = {});

  const Source& source() const { return *source_; }

  // What the compiler must read for check(). Empty if there is no device code.
  std::string probe() const;
  void check(const ProbeResult& result) const;

  std::string finish();
  std::string text() const { return source_->text(left_out()); }

  // Those texts lack what system headers declare in vain, until this is called. Returns whether they did.
  bool keep_everything() { return std::exchange(is_lean_, false); }

 private:
  std::vector<bool> left_out() const;

  bool is_lean_ = true;
  std::unique_ptr<Source> source_;
  Outline outline_;
  Dialect dialect_;
  std::map<size_t, size_t> launches_;
};

}  // namespace gpusim
