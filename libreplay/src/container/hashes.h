#pragma once

// Turns what a game returns into the hashes that a replay stores. formats/rply.md has the rules.

#include <array>
#include <map>

#include "container/tick_buffer.h"
#include "replay/model.h"

namespace replay {

constexpr std::size_t wholeHashBytes = sizeof(std::uint64_t);
constexpr std::size_t usualHashBytes = 4;

/// Spreads every bit over all 64, so that a few bytes of the result depend on all of the hash.
constexpr std::uint64_t mixed(std::uint64_t hash) {
  hash = (hash ^ hash >> 30) * 0xbf58476d1ce4e5b9;
  hash = (hash ^ hash >> 27) * 0x94d049bb133111eb;
  return hash ^ hash >> 31;
}

/// The hash of a span that is one tick longer. Its low bytes depend only on the low bytes of both
/// arguments, so it works on shortened hashes too.
constexpr std::uint64_t extendedSpan(std::uint64_t span, std::uint64_t mixedHash) {
  return span * 0x9e3779b97f4a7c13 + mixedHash;
}

/// The game's hash, from all 8 bytes of one with no span.
std::uint64_t wholeValueOf(const Hash& hash);
/// The number that a hash with a span holds, and the bytes that hold such a number.
std::uint64_t spanValueOf(const Hash& hash);
std::array<std::uint8_t, wholeHashBytes> spanBytes(std::uint64_t value);
/// Whether a hash with a span holds the low bytes of `value`.
bool holds(const Hash& hash, std::uint64_t value);

/// All that a game says of its state in one tick.
struct GameHash {
  std::uint64_t value = 0;
  std::uint64_t digest = 0;  ///< See StepOutput::hashDigest.

  [[nodiscard]] std::uint64_t mix() const { return mixed(value ^ digest); }
  friend bool operator==(const GameHash&, const GameHash&) = default;
};

/// Adds the default channel's hash at `width` bytes.
void addDefaultHash(TickBuffer& tick, GameHash hash, std::size_t width);

/// Whether a hash of the default channel, with a span of 0 or 1, is that of the game.
bool isHashOf(const Hash& recorded, GameHash hash);

/// Whether two recorded hashes of one channel and tick agree. Nothing if they cannot be compared.
std::optional<bool> hashesAgree(const Hash& a, const Hash& b);

/// Null if the tick has no hash in the default channel. If it has a whole one, that comes first.
const Hash* defaultHashOf(const TickRecord& record);

/// Mixes the hashes of a run of ticks, in each channel.
class SpanHasher {
 public:
  void add(GameHash hash, std::span<const ChannelHash> channels);
  void clear();

  [[nodiscard]] std::size_t ticks() const { return ticks_; }
  /// Nothing if the game gave no hash in that channel.
  [[nodiscard]] std::optional<std::uint64_t> valueOf(std::string_view channel) const;
  /// Adds a hash for each channel.
  void addTo(TickBuffer& tick) const;
  /// Adds `recorded`, whose span begins with these ticks, as the hash of its other ticks.
  void addRestOf(const Hash& recorded, TickBuffer& tick) const;

 private:
  std::size_t ticks_ = 0;
  std::uint64_t value_ = 0;
  std::map<std::string, std::uint64_t, std::less<>> channels_;
};

}  // namespace replay
