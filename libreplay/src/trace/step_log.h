#pragma once

// What a step of native code did, as addresses and bytes. It is filled while the game is stopped
// at any instruction, so it allocates only from the resource that it is given.

#include <array>
#include <deque>
#include <memory_resource>

#include "trace/field_place.h"
#include "trace/machine_type.h"
#include "trace/process_map.h"
#include "trace/trace.h"

namespace replay {

/// An instruction of the game, and the call that it ran in.
struct CodePlace {
  static constexpr std::uint32_t noCaller = ~0U;

  std::uintptr_t address = 0;       ///< 0 if no code of the game is running.
  std::uint32_t caller = noCaller;  ///< An index of `StepLog::calls`.
};

struct StepLog {
  /// After so many writes, only those to the fields are listed.
  static constexpr std::size_t mostWrites = 100'000;
  static constexpr std::size_t mostLines = 200'000;

  /// Why the tracer let the game run on by itself.
  enum class End : std::uint8_t {
    Lost,  ///< A signal's handler jumped away.
    Finished,
    Signal,
    UnknownInstruction,
    UnknownCode,
    TooLong,
  };
  /// A write, or a note. All that one call of a library writes is one event.
  struct Event {
    CodePlace place;
    std::optional<std::size_t> note;  ///< Its number, if it is one.
    MachineType type = MachineType::Unknown;
    std::size_t size = 0;  ///< 0 for a library's writes.
  };
  struct Store {
    std::size_t event = 0;
    std::uintptr_t address = 0;
    std::span<std::uint8_t> before;
    std::span<std::uint8_t> after;
  };
  struct Allocation {
    std::size_t storesBefore = 0;
    std::uintptr_t address = 0;
    std::size_t size = 0;
  };
  struct Line {
    CodePlace place;
    std::size_t eventsBefore = 0;
    MachineType type = MachineType::Unknown;  ///< Unknown if it has no value to show.
    std::uint8_t size = 0;
    std::array<std::uint8_t, 16> value{};
  };

  explicit StepLog(std::pmr::memory_resource* itsResource) : resource(itsResource) {}

  std::pmr::memory_resource* resource;
  std::pmr::deque<CodePlace> calls{resource};  ///< Each comes after its caller.
  std::pmr::deque<Event> events{resource};
  std::pmr::deque<Store> stores{resource};
  std::pmr::deque<Allocation> allocations{resource};
  /// The last `mostLines` lines. Line number n is at n % mostLines.
  std::pmr::deque<Line> lines{resource};
  std::size_t lineCount = 0;

  std::optional<std::size_t> narrowedAfter;  ///< A count of `events`.
  bool lacksLastLines = false;
  bool hasOtherThreads = false;
  bool hasOtherStacks = false;
  End end = End::Lost;
};

}  // namespace replay
