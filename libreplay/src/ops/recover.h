#pragma once

// Saves the intact parts of a damaged replay, in any format.

#include "container/recovery.h"
#include "core/members.h"
#include "replay/convert.h"

namespace replay {

struct RecoverRequest {
  std::string input;  ///< `-` is standard input.
  /// Where the intact ticks at the start go. Later intact runs become clips, named by clipPath().
  /// `-` is standard output, which can hold only one replay, so the clips are then dropped.
  std::string output;
  ReadOptions read;
  WriteOptions write;
};

struct RecoverResult : Recovery {
  std::string output;
};

/// Throws Error (Corrupt) if no tick is intact.
RecoverResult recoverReplay(const RecoverRequest& request);

/// Names a clip: for example, `saved.from-300.rply` for the output `saved.rply`.
std::string clipPath(const std::string& output, Tick firstTick);

void listMembers(Members& members, const Loss& loss);
void listMembers(Members& members, const RecoverResult& result);

}  // namespace replay
