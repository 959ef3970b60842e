#pragma once

// The records that follow the lobby data in a payload.

#include "convert/w3g/w3g.h"

namespace replay::w3g {

constexpr std::uint8_t extraSlotId = 0x1e;
constexpr std::uint8_t slotId = 0x1f;
inline bool isSlot(std::uint8_t id) { return id == extraSlotId || id == slotId; }
inline std::uint8_t usualSlotId(const Version& version) {
  return version.number <= 2 ? extraSlotId : slotId;
}
inline std::uint8_t checksumId(const Version& version) { return version.number <= 2 ? 0x20 : 0x22; }

/// A record's size can be told from this many of its bytes.
constexpr std::size_t recordHeadBytes = 11;
/// The size of the record that `head` starts, which may be more than its own; 0 if it starts none.
std::size_t recordSize(Bytes head, const Version& version);

struct RecordCommand {
  int player = 0;
  Buffer payload;
};

/// For a record that is neither a time slot nor a checksum.
RecordCommand readRecord(Bytes record, const Version& version, bool loading);
/// The command for what is left of a time slot after its whole blocks.
Buffer unknownBlocksCommand(Bytes rest);

/// Where in a tick's records a command goes.
enum class Place { Loading, Block, SlotEnd, AfterSlot };
struct Placement {
  Place place = Place::Block;
  bool opensBlock = false;
};
Placement placementOf(Bytes payload);
/// Appends a command whose place is not Block. Throws Error (Unsupported).
void writeRecord(int player, Bytes payload, const Version& version, Buffer& out);
/// Throws Error (Unsupported) for a number that is no player's id.
std::uint8_t playerId(int player);

}  // namespace replay::w3g
