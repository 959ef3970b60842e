#pragma once

// The table of causes as a web page, and a page for each cause. They need no script, and show no
// command and no path of this machine.

#include "ops/verify/causes.h"

namespace replay::cli {

struct CausePages {
  std::span<const VerifyReport> reports;
  std::span<const std::string> names;  ///< The reports' files, as the pages may show them.
  std::span<const Cause> causes;       ///< From groupByCause().

  /// Such as `5 causes in 500 replays`.
  [[nodiscard]] std::string headline() const;
  /// `links` has the relative path of each cause's page, for as many causes as have one.
  [[nodiscard]] std::string table(std::span<const std::string> links) const;
  /// `replayLink` leads to the page of its shortest replay. It and `reproduce` may be empty.
  [[nodiscard]] std::string pageOf(const Cause& cause, const std::string& tableLink,
                                   const std::string& replayLink,
                                   const std::string& reproduce) const;
};

}  // namespace replay::cli
