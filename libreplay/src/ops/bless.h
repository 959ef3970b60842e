#pragma once

// Blesses or migrates the replays of a batch, in place or into a copy.

#include "migrate/migrate.h"
#include "ops/batch/batch.h"

namespace replay {

struct BlessRequest {
  BlessOptions bless;
  std::optional<MigrateOptions> migrate;  ///< If it is set, each replay is migrated first.
  bool isDryRun = false;
  Compression compression = Compression::Fast;  ///< For a replay that is rewritten in place.
};

struct BlessTask {
  using Result = Migration;  ///< A bless fills in only its `blessing`.
  static constexpr bool isolatesItems = true;

  BlessRequest request;
  std::string sharedFile;  ///< If it is set, this os::SharedFile gets the result.

  void run(WorkerContext& worker, std::size_t index, Result& result) const;
};

/// A crash or a hang is the refusal. If `writeCopy` is set, it is given the result, and the replay
/// is left as it is. Throws Error (BadInput), before any change, if an expectation cannot be
/// tested.
void blessReplays(const Batch& batch, const BlessRequest& request,
                  const std::function<void(RecordReader& renewed)>& writeCopy,
                  const BatchListener<Migration>& listener);

void listMembers(Members& members, const MarkerMove& move);
void listMembers(Members& members, const Blessing& blessing);
void listMembers(Members& members, const Migration& migration);

}  // namespace replay
