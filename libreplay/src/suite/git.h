#pragma once

// Runs git on the user's repository, and checks out its revisions.

#include "os/process.h"

namespace replay::git {

/// What `git rev-parse` answers in `folder`. Throws Error (Io).
std::string ask(const std::string& folder, std::vector<std::string> question);

/// The commit that `revision` stands for in the repository at `tree`. A branch that only a remote
/// has, as in a clone for CI, counts too. Throws Error (BadInput).
std::string findCommit(const std::string& tree, const std::string& revision);

/// Makes `target` a repository of its own, with the commit checked out and the tags of `tree`, so
/// that a build may use git there. It borrows the objects of `tree`, and submodules come from the
/// copies there, so nothing is fetched. Throws Error (Io).
void checkOut(const std::string& tree, const std::string& commit, const std::string& target);

/// The shell command without the variables by which a hook leads git to the user's repository.
std::string outsideHook(const std::string& command);

/// The end of what a program has printed, as one line for a message.
std::string lastLines(const std::string& text);

}  // namespace replay::git
