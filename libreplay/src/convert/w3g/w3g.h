#pragma once

// What the parts of the format share.

#include "convert/format.h"

namespace replay::w3g {

/// What the layout of a file depends on.
struct Version {
  std::uint32_t number = 0;  ///< N for patch 1.N, then 10000 + N from 1.30, and 10100 for 2.0.
  std::uint16_t build = 0;
  bool renumbered = false;  ///< From 2.0.2, which the header does not tell from 2.0.1.

  [[nodiscard]] bool hasWideBlocks() const { return number >= 10032; }
  [[nodiscard]] bool mayBeRenumbered() const { return number >= 10100; }
  [[nodiscard]] bool isBefore114b() const {
    return number < 14 || (number == 14 && build != 0 && build < 6040);
  }
};

constexpr std::string_view modelName = "warcraft3";
constexpr std::string_view checksumChannel = "checksum";
constexpr std::string_view durationKey = "durationMs";

namespace attachment {
constexpr std::string_view prefix = "w3g/prefix";
constexpr std::string_view profiles = "w3g/profiles";
constexpr std::string_view packing = "w3g/packing.spelling";
/// The lobby data, where writing it from the config would give other bytes.
constexpr std::string_view lobby = "w3g/lobby.spelling";
/// The records before the first time slot, with a zero byte for each that became a command.
constexpr std::string_view opening = "w3g/opening.spelling";
/// On a tick whose time slot has the id that carries extra commands.
constexpr std::string_view extraSlot = "w3g/extra";
/// For each record after a tick's time slot, 'h' for a checksum and 'c' for a command. Only where
/// the checksums are not first.
constexpr std::string_view order = "w3g/order.spelling";
/// The sum of the slots' lengths for which the header's duration holds.
constexpr std::string_view slotSum = "w3g/slotSum.spelling";
/// The rest of the payload, from the first byte that starts no whole record.
constexpr std::string_view tail = "w3g/tail";
constexpr std::string_view padding = "w3g/padding";
constexpr std::string_view trailer = "w3g/trailer";
}  // namespace attachment

std::unique_ptr<RecordWriter> exportGame(std::unique_ptr<Output> output, const Header& header,
                                         const WriteOptions& options);

}  // namespace replay::w3g
