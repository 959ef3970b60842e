#pragma once

// One turn of a commands.txt: its lines up to the next turn's.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/json.h"

namespace replay::zero_ad {

constexpr std::string_view fullChannel = "full";
constexpr std::string_view quickChannel = "quick";

struct Turn {
  struct Order {
    int player = 0;
    std::string json;
    friend bool operator==(const Order&, const Order&) = default;
  };
  struct Digest {
    bool quick = false;
    Buffer value;
    friend bool operator==(const Digest&, const Digest&) = default;
  };

  /// Parses a line, with or without its line end. Throws Error (Corrupt) if it is malformed.
  void addLine(std::string_view line, JsonDocument& scratch);
  /// Prints the turn as the engine would, followed by `otherLines`.
  [[nodiscard]] std::string print(std::string_view lineEnd) const;

  std::uint32_t number = 0;
  std::uint32_t milliseconds = 0;
  std::vector<Order> orders;
  std::vector<Digest> digests;
  std::vector<std::string> otherLines;
  bool ended = false;
};

std::string_view firstWordOf(std::string_view line);
/// Whether a file's last line is complete even though it has no line end.
bool isWholeLastLine(std::string_view line);
/// The game's JavaScript allows two things in a string that our JSON does not: bytes that are not
/// UTF-8, and an escaped half of a surrogate pair. This replaces them with U+FFFD.
std::string asWellFormed(std::string_view json);
/// Puts `json` on one line, by replacing line feeds with spaces.
std::string joinedUp(std::string_view json);

}  // namespace replay::zero_ad
