#pragma once

#include <vector>

#include "container/byte_lanes.h"
#include "container/scratch_bytes.h"
#include "core/intrinsics.h"

namespace replay {

/// Numbers the distinct *words* of a chunk: the ids, names and other texts that its templates leave
/// out.
class WordList {
 public:
  /// A word as the list looks it up. The 16 bytes after its text must be readable.
  class Key {
   public:
    REPLAY_INLINE explicit Key(Bytes text) : text_(text), hash_(mix(0, partAt(0))) {
      for (std::size_t at = lanes::narrow; at < text.size(); at += lanes::narrow)
        hash_ = mix(hash_, partAt(at));
    }

   private:
    friend WordList;
    /// 16 bytes of the text, with zeros in place of what follows it.
    struct Part {
      std::uint64_t low = 0;
      std::uint64_t high = 0;
    };

    [[nodiscard]] Part partAt(std::size_t at) const {
      static constexpr std::array<std::uint64_t, 4> masks{UINT64_MAX, UINT64_MAX};
      const std::uint8_t* mask = reinterpret_cast<const std::uint8_t*>(masks.data()) +
                                 lanes::narrow - std::min(text_.size() - at, lanes::narrow);
      const auto half = [&](std::size_t offset) {
        return loadLittle<std::uint64_t>(text_.data() + at + offset) &
               loadLittle<std::uint64_t>(mask + offset);
      };
      return {half(0), half(8)};
    }
    static std::uint64_t mix(std::uint64_t hash, Part part) {
      // No valid text has the byte 0xff, so none makes a factor zero.
      const auto [high, low] =
          multiplyWide(part.low ^ hash ^ 0x9e3779b97f4a7cff, part.high ^ 0xc2b2ae3d27d4ebff);
      return (high ^ low) * 0x9e3779b97f4a7c15;
    }

    Bytes text_;
    std::uint64_t hash_;
  };

  static constexpr std::uint32_t none = UINT32_MAX;

  WordList() { clear(); }

  [[nodiscard]] REPLAY_INLINE std::uint32_t find(const Key& key) const {
    for (std::size_t bucket = key.hash_ >> shift_; buckets_[bucket] != none;
         bucket = (bucket + 1) & (buckets_.size() - 1)) {
      const Word& word = words_[buckets_[bucket]];
      if (((word.hash ^ key.hash_) | (word.size ^ key.text_.size())) == 0 && isSame(word, key))
        return buckets_[bucket];
    }
    return none;
  }
  /// `key` is one that find() has not found.
  std::uint32_t add(const Key& key);

  /// Appends the number of words and their sizes, and then their texts. Returns where those start.
  std::size_t store(ScratchBytes& out) const;
  void clear();

 private:
  struct Word {
    std::uint64_t hash = 0;
    std::uint32_t start = 0;  // In texts_.
    std::uint32_t size = 0;
  };

  [[nodiscard]] bool isSame(const Word& word, const Key& key) const {
    const std::uint8_t* text = texts_.bytes().data() + word.start;
    std::size_t at = 0;
    for (; at + lanes::narrow < word.size; at += lanes::narrow) {
      if (lanes::differingOf16(text + at, key.text_.data() + at) != 0) return false;
    }
    const std::uint32_t rest = (1U << (word.size - at)) - 1;
    return (lanes::differingOf16(text + at, key.text_.data() + at) & rest) == 0;
  }
  void place(std::uint32_t number);

  std::vector<Word> words_;
  ScratchBytes texts_;
  std::vector<std::uint32_t> buckets_;  // A hash table of numbers of words.
  unsigned shift_ = 0;                  // It turns a hash into its bucket.
};

}  // namespace replay
