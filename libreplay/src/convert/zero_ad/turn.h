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

  /// Takes in a line, with or without its end. Throws Error (Corrupt) if it is malformed.
  void addLine(std::string_view line, JsonDocument& scratch);
  /// As the engine writes it, then any lines of other kinds.
  [[nodiscard]] std::string print(std::string_view lineEnd) const;

  std::uint32_t number = 0;
  std::uint32_t milliseconds = 0;
  std::vector<Order> orders;
  std::vector<Digest> digests;
  std::vector<std::string> otherLines;
  bool ended = false;
};

std::string_view firstWordOf(std::string_view line);
/// Whether a line that has no end is nonetheless all there.
bool isWholeLastLine(std::string_view line);
/// Replaces with U+FFFD what the game's JavaScript allows in a string and our JSON does not: bytes
/// that are not UTF-8, and the escape of half a surrogate pair.
std::string asWellFormed(std::string_view json);
/// JSON on one line.
std::string joinedUp(std::string_view json);

}  // namespace replay::zero_ad
