#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include "core/endian.h"
#include "core/json.h"

namespace replay {

/// Writes the canonical bytes of a JSON value, part by part. Replays hold hashes of the bytes, so
/// they must never change. formats/packed.md defines them.
class CanonicalWriter {
 public:
  void clear() {
    size_ = 0;
    members_.clear();
  }
  [[nodiscard]] Bytes bytes() const { return {bytes_.data(), size_}; }

  /// The letter is `n`, `t` or `f`.
  void addLetter(char letter) { *extend(1) = letter; }
  void addWord(char tag, std::uint64_t word) {
    std::uint8_t* place = extend(wordBytes);
    *place = tag;
    storeLittle(place + 1, word);
  }
  void addString(std::string_view text) { addText('"', text); }
  void addInteger(std::int64_t number) {
    const auto bits = static_cast<std::uint64_t>(number);
    addWord(number < 0 ? '-' : '+', number < 0 ? 0 - bits : bits);
  }
  void addReal(double number) {
    if (!(std::abs(number) < 0x1p63)) return addHugeReal(number);
    const auto magnitude = static_cast<std::int64_t>(std::abs(number));
    if (static_cast<double>(magnitude) != std::abs(number))
      return addWord('.', std::bit_cast<std::uint64_t>(number));
    addWord(std::signbit(number) ? '-' : '+', magnitude);
  }
  /// Adds a number as JSON spells it.
  void addNumber(std::string_view text);
  void add(const Json& value);

  /// An array or an object whose length is not known yet.
  struct Open {
    std::size_t start;
    std::size_t firstMember;
  };
  Open begin(char bracket) {
    addWord(bracket, 0);
    return {size_ - wordBytes, members_.size()};
  }
  void endArray(Open array, std::uint64_t length) { storeLittle(&bytes_[array.start + 1], length); }
  /// Members may come in any order. The member's value has to follow.
  void addMember(std::string_view name) {
    members_.push_back(size_);
    addString(name);
  }
  void endObject(Open object);

 private:
  static constexpr std::size_t wordBytes = 9;  // That includes the tag.

  std::uint8_t* extend(std::size_t count) {
    if (size_ + count >= bytes_.size()) bytes_.resize(2 * (size_ + count));
    size_ += count;
    return &bytes_[size_ - count];
  }
  void addText(char tag, std::string_view text) {
    std::uint8_t* place = extend(wordBytes + text.size());
    *place = tag;
    storeLittle<std::uint64_t>(place + 1, text.size());
    text.copy(reinterpret_cast<char*>(place + wordBytes), text.size());
  }
  void addHugeReal(double number);
  [[nodiscard]] bool isBefore(std::size_t member, std::size_t other) const;

  Buffer bytes_;
  std::size_t size_ = 0;
  std::vector<std::size_t> members_;  // Where those of each open object start, outermost first.
  // The last order of each small number of members. Most objects are like the one before.
  std::array<std::vector<std::uint32_t>, 32> orders_;
  Buffer unsorted_;
};

}  // namespace replay
