#include "rewrite.h"

#include "passes.h"
#include "sides.h"
#include "unused.h"

namespace gpusim {

Translation::Translation(std::unique_ptr<Source> for_host, const Source* for_device, const Dialect& dialect)
    : source_(std::move(for_host)), outline_(*source_), dialect_(dialect) {
  if (for_device != nullptr || has_statics_of_both_sides(*source_, outline_)) {
    source_ = std::make_unique<Source>(join_sides(*source_, for_device != nullptr ? *for_device : *source_));
    outline_ = Outline(*source_);
  }
  rewrite_keywords(*source_, outline_, dialect_);
  launches_ = rewrite_launches(*source_, outline_, dialect_);
}

std::string Translation::probe() const {
  const auto is_marked = [&](const Declaration& declaration) {
    return declaration.space() != Space::host && !source_->token(declaration.first).file->own;
  };
  bool has_device_code = std::ranges::any_of(outline_.declarations, is_marked) ||
                         std::ranges::any_of(outline_.functions, is_marked);
  for (size_t i = 1; i < source_->size() && !has_device_code; ++i)
    has_device_code = source_->token(i).file->is_users() && source_->is(i, {"threadIdx", "blockIdx"});
  return has_device_code && dialect_.cuda ? probe_text(*source_, outline_, launches_, left_out()) : "";
}

void Translation::check(const ProbeResult& result) const {
  check_spaces(*source_, outline_, launches_, result, dialect_);
}

std::string Translation::finish() {
  saturate_casts(*source_, outline_);
#ifdef __clang__  // programs are compiled by the compiler that built this
  if (dialect_.cuda) check_pointer_casts(*source_, outline_);
#endif
  spare_addresses(*source_, outline_);
  mark_unset_locals(*source_, outline_);
  declare_variables(*source_, outline_);
  wrap_kernels(*source_, outline_);
  mark_discarded_calls(*source_, outline_);
  if (dialect_.cuda) expose_local_copies(*source_, outline_);
  spare_host_functions(*source_, outline_, dialect_);
  return text();
}

std::vector<bool> Translation::left_out() const {
  return is_lean_ ? unused_tokens(*source_, outline_) : std::vector<bool>(source_->size());
}

}  // namespace gpusim
