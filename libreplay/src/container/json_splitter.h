#pragma once

#include <vector>

#include "container/json_slots.h"
#include "replay/bytes.h"

namespace replay {

/// Splits a text into its numbers and the rest. It knows nothing of JSON but how a number is
/// written, so it also takes the numbers out of strings. The results last until the next call.
class JsonSplitter {
 public:
  static constexpr std::size_t longestText = 4096;

  JsonSplitter();
  void split(Bytes payload);

  /// The template in words of eight bytes. Each slot ends its word, and zeros fill the rest.
  [[nodiscard]] std::span<const std::uint64_t> words() const { return {words_.data(), wordCount_}; }
  [[nodiscard]] std::uint64_t hash() const { return hash_; }
  /// The number of slots, and of other bytes. A text with zeros or slot bytes in it may have the
  /// words of another text, but not these counts as well.
  [[nodiscard]] std::uint32_t counts() const { return counts_; }
  /// The slots' bytes, after room for the template's number.
  [[nodiscard]] std::span<std::uint8_t> record() { return {record_.data(), recordSize_}; }

 private:
  std::vector<std::uint64_t> words_;
  std::size_t wordCount_ = 0;
  std::uint64_t hash_ = 0;
  std::uint32_t counts_ = 0;
  Buffer record_;
  std::size_t recordSize_ = 0;
};

}  // namespace replay
