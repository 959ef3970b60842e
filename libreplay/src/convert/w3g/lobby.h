#pragma once

// A replay's header and lobby data as a config, and back.

#include "convert/player_names.h"
#include "convert/w3g/blocks.h"
#include "core/json.h"

namespace replay::w3g {

/// The number that stands for the game itself, as the source of records that no player sent.
constexpr int gameItself = -1;

constexpr std::uint8_t profileRecord = 0x39;
/// The id of profileRecord in the patches whose actions are renumbered.
constexpr std::uint8_t renumberedProfileRecord = 0x38;

struct Lobby {
  std::size_t bytes = 0;
  std::string config;  ///< A JSON object, which also has the file header's fields.
  std::uint32_t seed = 0;
  Buffer profiles;  ///< The Protocol Buffers records of 1.32 and later, as they are.
};

/// Reads the start of a payload. Nothing if `payload` ends first. Throws Error (Corrupt).
std::optional<Lobby> readLobby(Bytes payload, const FileHeader& header);
/// Throws Error (BadInput), naming the field that does not fit.
Buffer writeLobby(const Json& config, std::uint32_t seed, Bytes profiles);

/// The result's sizes and duration are left zero.
FileHeader fileHeaderOf(const Json& config);
/// Names the players. The lobby shortens long names, so the full ones are taken from `profiles`.
PlayerNames playersOf(const Json& config, Bytes profiles);

}  // namespace replay::w3g
