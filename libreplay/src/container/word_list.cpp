#include "container/word_list.h"

#include <bit>

#include "container/varint.h"

namespace replay {
namespace {

// A word that is not in its own bucket costs a mispredicted branch, so most buckets stay empty.
constexpr std::size_t bucketsForEachWord = 8;
constexpr std::size_t fewestBuckets = 256;

}  // namespace

std::uint32_t WordList::add(const Key& key) {
  const auto number = static_cast<std::uint32_t>(words_.size());
  const std::size_t start = texts_.size();
  const std::size_t size = key.text_.size();
  words_.push_back(
      {key.hash_, static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(size)});
  // The spare room also lets isSame() read past the last word.
  std::uint8_t* text = texts_.extend(size + lanes::narrow);
  for (std::size_t at = 0; at < size; at += lanes::narrow)
    std::memcpy(text + at, key.text_.data() + at, lanes::narrow);
  texts_.shrinkTo(start + size);

  const bool isCrowded = words_.size() * bucketsForEachWord > buckets_.size();
  if (isCrowded) {
    buckets_.assign(2 * buckets_.size(), none);
    --shift_;
  }
  for (std::uint32_t each = isCrowded ? 0 : number; each <= number; ++each) place(each);
  return number;
}

inline void WordList::place(std::uint32_t number) {
  std::size_t bucket = words_[number].hash >> shift_;
  while (buckets_[bucket] != none) bucket = (bucket + 1) & (buckets_.size() - 1);
  buckets_[bucket] = number;
}

std::size_t WordList::store(ScratchBytes& out) const {
  appendVarint(out, words_.size());
  for (const Word& word : words_) appendVarint(out, word.size);
  const std::size_t start = out.size();
  out.append(texts_.bytes());
  return start;
}

void WordList::clear() {
  // The next chunk is likely to have as many words.
  buckets_.assign(std::max(fewestBuckets, std::bit_ceil(words_.size() * bucketsForEachWord)), none);
  shift_ = 64 - std::countr_zero(buckets_.size());
  words_.clear();
  texts_.clear();
}

}  // namespace replay
