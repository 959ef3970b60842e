#pragma once

#include "edit/condition.h"
#include "ops/verify/report.h"

namespace replay {

/// Selects replays by an expression on their header, their metadata and how they end.
/// docs/players.md lists the names.
class ReplayFilter {
 public:
  /// Throws Error (BadInput) for bad syntax.
  explicit ReplayFilter(std::string expression)
      : condition_(std::move(expression), Schema::json()) {}

  /// `facts` is the replay's unplayedReport().
  bool accepts(const Header& header, const VerifyReport& facts);
  /// Throws Error (BadInput) for a name that no replay has had, or a comparison that can never
  /// hold.
  void requireKnownFields() const {
    if (wasUsed_) condition_.requireKnownFields();
  }

 private:
  Condition condition_;
  JsonDocument document_;
  bool wasUsed_ = false;
};

}  // namespace replay
