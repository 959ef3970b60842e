#pragma once

#include "container/hashes.h"

namespace replay {

/// A replay's latest hashes in the default channel. With them, a replay that has one for every tick
/// can be compared with a lean one.
class RecentHashes {
 public:
  /// Give it every tick in turn.
  void add(const TickRecord& record);

  /// Whether the default hashes of the tick that was added last agree. Nothing if none can be
  /// compared.
  static std::optional<bool> agree(const TickRecord& a, const RecentHashes& recentA,
                                   const TickRecord& b, const RecentHashes& recentB);

 private:
  /// Whether the last ticks are those of `other`, which covers several.
  [[nodiscard]] std::optional<bool> agreesWith(const Hash& other) const;

  std::array<std::uint32_t, UINT8_MAX + 1> mixes_{};  // A ring.
  std::size_t count_ = 0;                             // How many ticks in a row have had one.
};

}  // namespace replay
