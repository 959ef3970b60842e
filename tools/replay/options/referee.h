#pragma once

#include "cli/options/checking.h"
#include "ops/referee.h"

namespace replay::cli {

/// The options of `verify --untrusted`.
class RefereeArguments {
 public:
  /// Declare these last, since it notes which of the others are given.
  void declare(Arguments& arguments);
  /// Throws Error (BadInput) if an option was given that would do nothing.
  void requireFit() const;
  /// Referees `paths` with the model and the config of `check`, and prints each ruling.
  Exit run(Context& context, const CheckOptions& check, InputPaths paths) const;

  bool isUntrusted = false;
  std::vector<std::string> printed;  ///< The paths of --print, which needs no --untrusted.

 private:
  [[nodiscard]] bool isGiven(std::string_view name) const;
  [[nodiscard]] RefereeRequest requestOf(const Context& context, const CheckOptions& check) const;

  RefereeRequest request_;
  std::string startPath_;
  bool anySeed_ = false;
  std::vector<std::string> given_;
};

}  // namespace replay::cli
