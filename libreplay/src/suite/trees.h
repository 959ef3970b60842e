#pragma once

// Keeps a revision's game apart from the user's tree, where it would be compared with itself.

#include "hosts/model_finder.h"

namespace replay {

/// The real paths of the user's tree, and of a revision's checkout.
struct Trees {
  std::string own;
  std::string checkout;

  /// The counterpart in the checkout of a path in the user's tree. Throws Error (BadInput) for any
  /// other path.
  [[nodiscard]] std::string moved(const std::string& path) const;
  /// A shell command in which whole paths, and search paths such as PYTHONPATH, lead to the
  /// checkout where they led to the user's tree.
  [[nodiscard]] std::string movedCommand(const std::string& command) const;
  /// Starts the revision's game once. Throws Error (BadInput) if it reads the user's tree, or
  /// nothing of the checkout. Returns false if this system cannot tell.
  [[nodiscard]] bool checkApart(const ModelChoice& game) const;
};

}  // namespace replay
