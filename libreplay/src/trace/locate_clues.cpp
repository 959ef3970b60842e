#include "trace/locate_clues.h"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <set>
#include <unordered_map>

#include "core/endian.h"

namespace replay {
namespace {

constexpr std::size_t mostPatternHits = 512;

/// The bytes of `values` side by side, or nothing if one of them does not fit.
std::optional<std::string> patternOf(std::span<const std::string> values, bool isFloat,
                                     std::size_t size) {
  std::string pattern;
  for (const std::string& value : values) {
    const std::optional<ShownNumber> number = ShownNumber::parse(value);
    const std::optional<std::uint64_t> bits = number ? number->bitsAs(isFloat, size) : std::nullopt;
    if (!bits) return std::nullopt;
    pattern.append(reinterpret_cast<const char*>(&*bits), size);
  }
  return pattern;
}

std::vector<std::string> patternsOf(const std::vector<std::vector<std::string>>& runs) {
  std::set<std::string> patterns;
  const auto add = [&](std::span<const std::string> values, bool isFloat, std::size_t size) {
    const std::optional<std::string> pattern = patternOf(values, isFloat, size);
    return pattern && (patterns.insert(*pattern), true);
  };
  for (const std::span<const std::string> run : runs) {
    for (std::size_t first = 0; first < run.size(); ++first) {
      const auto next = [&](std::size_t count) {
        return run.subspan(first, std::min(count, run.size() - first));
      };
      // A narrow integer's bytes are also the first of a wide one's.
      std::ignore = add(next(1), false, 2) || add(next(1), false, 4) || add(next(1), false, 8);
      for (const std::size_t size : {4, 8}) add(next(1), true, size);
      for (const std::size_t size : {1, 2, 4, 8})
        add(next(std::max<std::size_t>(3, 8 / size)), false, size);
    }
  }
  return {patterns.begin(), patterns.end()};
}

/// Finds patterns by two of their bytes, which lie at an even address.
class PatternIndex {
 public:
  struct Key {
    std::size_t pattern;
    std::size_t offset;
  };

  explicit PatternIndex(const std::vector<std::string>& patterns) {
    for (std::size_t index = 0; index < patterns.size(); ++index) {
      for (const std::size_t parity : {0, 1}) add(index, asBytes(patterns[index]), parity);
    }
  }

  [[nodiscard]] bool has(std::uint16_t pair) const { return isUsed_[pair]; }
  std::vector<Key>& keysOf(std::uint16_t pair) { return keys_[pair]; }

 private:
  void add(std::size_t index, Bytes pattern, std::size_t parity) {
    const auto rarityOf = [](std::uint8_t byte) { return byte == 0 ? 0 : byte == 0xff ? 1 : 2; };
    int bestRarity = 0;
    std::size_t best = 0;
    for (std::size_t offset = parity; offset + 2 <= pattern.size(); offset += 2) {
      const int rarity = rarityOf(pattern[offset]) + rarityOf(pattern[offset + 1]);
      if (rarity > bestRarity) std::tie(bestRarity, best) = std::pair(rarity, offset);
    }
    if (bestRarity == 0) return;
    const auto pair = loadLittle<std::uint16_t>(&pattern[best]);
    isUsed_[pair] = true;
    keys_[pair].push_back({index, best});
  }

  std::bitset<1 << 16> isUsed_;
  std::unordered_map<std::uint16_t, std::vector<Key>> keys_;
};

}  // namespace

std::vector<std::vector<std::uintptr_t>> findPatterns(const MemoryImage& image,
                                                      std::span<const MemoryImage::Block> blocks,
                                                      const std::vector<std::string>& patterns) {
  PatternIndex index(patterns);
  std::vector<std::vector<std::uintptr_t>> hits(patterns.size());
  for (const MemoryImage::Block& block : blocks) {
    const std::string_view memory = asText(image.bytesOf(block));
    for (std::size_t at = 0; at < memory.size(); at += 2) {
      const auto pair = loadLittle<std::uint16_t>(asBytes(memory).data() + at);
      if (!index.has(pair)) continue;
      for (const PatternIndex::Key& key : index.keysOf(pair)) {
        if (hits[key.pattern].size() <= mostPatternHits && at >= key.offset &&
            memory.substr(at - key.offset).starts_with(patterns[key.pattern]))
          hits[key.pattern].push_back(block.start + at - key.offset);
      }
    }
  }
  for (std::vector<std::uintptr_t>& addresses : hits) {
    if (addresses.size() > mostPatternHits) addresses.clear();
  }
  return hits;
}

void Clues::addNeighbour(std::uintptr_t address) {
  constexpr double certain = 16;
  clues_.insert(std::ranges::upper_bound(clues_, address, {}, &Clue::address),
                {address, sources_++, certain});
}

void Clues::addValues(const MemoryImage& image, std::span<const MemoryImage::Block> blocks,
                      const std::vector<std::vector<std::string>>& runs) {
  for (const std::vector<std::uintptr_t>& hits : findPatterns(image, blocks, patternsOf(runs))) {
    for (const std::uintptr_t address : hits) {
      const double rarity = static_cast<double>(mostPatternHits) / static_cast<double>(hits.size());
      clues_.push_back({address, sources_, 1 + std::log2(rarity)});
    }
    ++sources_;
  }
  std::ranges::stable_sort(clues_, {}, &Clue::address);
}

double Clues::scoreOf(std::uintptr_t address) const {
  std::vector<Clue> near;
  for (auto clue = std::ranges::lower_bound(clues_, address - reach, {}, &Clue::address);
       clue != clues_.end() && clue->address <= address + reach; ++clue) {
    constexpr double halvingDistance = 32;
    const auto distance =
        static_cast<double>(std::max(clue->address, address) - std::min(clue->address, address));
    const double weight = clue->weight / (1 + distance / halvingDistance);
    const auto same = std::ranges::find(near, clue->source, &Clue::source);
    same == near.end() ? near.push_back({clue->address, clue->source, weight})
                       : void(same->weight = std::max(same->weight, weight));
  }
  double score = 0;
  for (const Clue& clue : near) score += clue.weight;
  return score;
}

std::vector<std::uintptr_t> Clues::best(std::size_t most) const {
  std::vector<std::pair<double, std::uintptr_t>> ranked;
  ranked.reserve(clues_.size());
  for (const Clue& clue : clues_) ranked.emplace_back(-scoreOf(clue.address), clue.address);
  std::ranges::sort(ranked);
  std::vector<std::uintptr_t> chosen;
  for (const auto& entry : ranked) {
    const auto isClose = [&](std::uintptr_t other) {
      return std::max(other, entry.second) - std::min(other, entry.second) < reach / 2;
    };
    if (chosen.size() < most && std::ranges::none_of(chosen, isClose))
      chosen.push_back(entry.second);
  }
  return chosen;
}

}  // namespace replay
