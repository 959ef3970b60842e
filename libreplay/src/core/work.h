#pragma once

// The limit on what a replay may expand to, for each of its bytes. Work is counted in bytes, and
// all else by what it costs in time or memory. formats/rply.md states the same numbers.

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "replay/error.h"
#include "replay/records.h"

namespace replay::work {

constexpr std::uint64_t ofTick = 8;
/// A command or any other record counts this much, and its bytes too.
constexpr std::uint64_t ofRecord = 32;
/// Three bytes of rollbacks can make the game play a tick.
constexpr std::uint64_t ofRollbackByte = 8;

/// For a tick of history, whose view is copied or compared.
constexpr std::uint64_t ofView(std::uint64_t size) { return size / 32; }
/// The same if the view is JSON text, and is parsed.
constexpr std::uint64_t ofTextView(std::uint64_t size) { return size / 4; }
/// The memory for one state as a tree of values. It is given back, so it does not add up.
constexpr std::uint64_t ofTree(std::uint64_t size) { return size * 16; }

/// Every input counts as this much longer, so that a small file can hold an ordinary game.
constexpr std::uint64_t freeBytes = 64 << 10;
/// For a file that this process has written itself.
constexpr std::uint32_t anyExpansion = UINT32_MAX;

constexpr std::uint64_t limitFor(std::uint64_t inputBytes,
                                 std::uint32_t maxExpansion = defaultMaxExpansion) {
  constexpr std::uint64_t most = std::uint64_t{1} << 60;
  return std::min(inputBytes + freeBytes, most / std::max<std::uint32_t>(maxExpansion, 1)) *
         maxExpansion;
}

/// How long a file has to be for that much work by default.
constexpr std::uint64_t bytesFor(std::uint64_t work) {
  return work <= limitFor(0) ? 0 : work / defaultMaxExpansion + 1 - freeBytes;
}

/// Throws Error (Limit). `what` is a part of the replay, such as "its keyframes".
[[noreturn]] void refuse(std::string_view what);
/// Whether refuse() threw it. The file need not be damaged then, so no part may be dropped for it.
bool isRefusal(const Error& error);

inline void require(std::uint64_t work, std::uint64_t limit, std::string_view what) {
  if (work > limit) refuse(what);
}

/// Adds up the text that is printed of a replay. A name is stored once but may be printed on every
/// line, and a short value may print as a long one.
class Printed {
 public:
  /// Call this with each record before it is printed.
  void follow(const TickRecord& record) { limit_ = std::max(limit_, record.workLimit); }
  void add(std::uint64_t bytes) { require((bytes_ += bytes) / 4, limit_, "printing the replay"); }
  /// For a text of several replays, which may be as long as theirs together.
  void join(const Printed& other) { limit_ += std::min(other.limit_, UINT64_MAX - limit_); }

 private:
  std::uint64_t bytes_ = 0;
  std::uint64_t limit_ = 0;
};

/// Adds up the work of one pass through an input. Its limit grows as more of the input is seen.
class Meter {
 public:
  explicit Meter(std::uint32_t maxExpansion = defaultMaxExpansion) : maxExpansion_(maxExpansion) {}

  /// Says that the input has at least this many bytes.
  void noteInput(std::uint64_t bytes) {
    if (bytes > inputBytes_) limit_ = limitFor(inputBytes_ = bytes, maxExpansion_);
  }
  [[nodiscard]] std::uint64_t limit() const { return limit_; }

  void spend(std::uint64_t work, std::string_view what) { require(spent += work, limit_, what); }
  /// Refuses work that is still to come, so that nobody waits for the refusal.
  void expect(std::uint64_t work, std::string_view what) const {
    require(spent + work, limit_, what);
  }
  /// Keeps of what is unspent only as much as `inputBytes` alone would allow.
  void capSavings(std::uint64_t inputBytes) {
    spent = std::max(spent, limit_ - std::min(limit_, limitFor(inputBytes, maxExpansion_)));
  }

  std::uint64_t spent = 0;

 private:
  std::uint32_t maxExpansion_;
  std::uint64_t inputBytes_ = 0;
  std::uint64_t limit_ = limitFor(0, maxExpansion_);
};

}  // namespace replay::work
