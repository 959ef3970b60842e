#pragma once

#include "suite/suite.h"

namespace replay {

/// Finds the replay.toml files that lie above replays, but are not the one in use. It runs nothing.
class UnusedSuites {
 public:
  /// `used` is the path of the file in use, or empty. No search goes above that file.
  explicit UnusedSuites(std::string used);

  /// Their whole paths, above the replay both as it is named and as its links lead.
  std::vector<std::string> above(const std::string& replay);
  /// Whether the suite at `path` has an expectation or a quarantine for the replay. Throws Error
  /// for a fault in the suite.
  bool hasRulesFor(const std::string& path, const std::string& replay);

 private:
  const std::vector<std::string>& inAndAbove(const std::string& folder);

  std::string used_;
  std::string here_;
  std::map<std::string, std::vector<std::string>> byFolder_;
  std::map<std::string, Suite> suites_;
};

}  // namespace replay
