#pragma once

// The game as it was at a revision of its git repository.

#include <functional>
#include <string>

#include "hosts/model_finder.h"

namespace replay {

constexpr std::string_view revisionPrefix = "git:";

struct RevisionRequest {
  std::string revision;
  std::string model;        ///< As it is named from `modelFolder`.
  bool isBuiltIn = false;   ///< Then it is this very program that the revision has to provide.
  std::string modelFolder;  ///< In the user's tree. Either folder is empty for the current one.
  std::string build;        ///< A shell command. May be empty.
  std::string buildFolder;
  ModelChoice timeouts;                          ///< Only its time limits are used.
  std::function<void(const std::string&)> note;  ///< Is told before a build, which may take long.
  std::function<bool()> shouldStop;              ///< Is asked during a build. May be empty.
  std::optional<std::chrono::minutes> mostBuildTime;
};

/// Checks the revision out in a folder of its own below the repository's .git, builds it there
/// unless that has been done before, and returns the name of its model. The user's tree, index and
/// branches are not touched. Throws Error, also if that model turns out to run the user's own code.
std::string modelAtRevision(const RevisionRequest& request);

}  // namespace replay
