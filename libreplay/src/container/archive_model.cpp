#include "container/archive_model.h"

#include <algorithm>
#include <bit>

namespace replay {
namespace {

// A chance is in 65536ths. Its logit is in 256ths, from -12 to 12.
constexpr int mostLogit = 3071;

/// The chance for each logit from 0 up.
constexpr auto chances = [] {
  std::array<std::uint16_t, mostLogit + 1> table{};
  constexpr std::uint64_t one = std::uint64_t{1} << 32;
  constexpr std::uint64_t step = 4278222805;  // e^(-1/256), in units of `one`.
  std::uint64_t odds = one;
  for (std::uint16_t& chance : table) {
    chance = (one << 16) / (one + odds);
    odds = odds * step >> 32;
  }
  return table;
}();

constexpr int squash(int logit) { return logit >= 0 ? chances[logit] : 65536 - chances[-logit]; }

/// The inverse of squash(), for a chance's top 12 bits.
constexpr auto logits = [] {
  std::array<std::int16_t, 4096> table{};
  int logit = -mostLogit;
  for (int top = 0; top < 4096; ++top) {
    while (squash(logit) < 16 * top + 8) ++logit;
    table[top] = static_cast<std::int16_t>(logit);
  }
  return table;
}();

std::uint32_t hashOf(std::uint32_t a, std::uint32_t b) {
  return std::rotl((a ^ b) * 0x9e3779b1U, 15) + 1;
}

/// Small numbers stay as they are, and larger ones count only by their two leading bits.
std::uint32_t coarse(std::uint32_t number) {
  const int dropped = std::max(static_cast<int>(std::bit_width(number)) - 2, 0);
  return 2 * dropped + (number >> dropped);
}
/// The same for the lowest byte, taken as signed.
std::uint32_t coarseSigned(std::uint32_t bytes) {
  const std::uint32_t byte = bytes & 0xff;
  return byte < 128 ? 2 * coarse(byte) : 2 * coarse(256 - byte) + 1;
}

/// By a counter's count, in 65536ths: how far it is trusted, and how far a bit moves it.
struct Rates {
  std::int32_t trust;
  std::int32_t step;
};
constexpr auto rates = [] {
  std::array<Rates, 256> table{};
  for (int count = 0; count < 256; ++count)
    table[count] = {65536 * count / (count + 2), 65536 / (count + 2)};
  return table;
}();

constexpr std::size_t columnMixers = 256;

}  // namespace

ArchiveModel::ArchiveModel(std::size_t contentBytes)
    : counterShift_(32 - std::clamp(static_cast<int>(std::bit_width(contentBytes)) + 6, 12, 22)),
      columnWeights_(2 * columnMixers) {
  counters_.resize(std::size_t{1} << (32 - counterShift_));
  for (Weights& weights : stageWeights_) weights.fill(16384);
}

void ArchiveModel::beginSegment(std::size_t columns) {
  firstColumnId_ += columns_.size();
  columns_.assign(columns, {});
  row_ = 0;
}

std::uint8_t ArchiveModel::beginByte(std::size_t column) {
  column_ = column;
  if (column == 0) {
    rowAbove_ = row_;
    left_ = row_ = changes_ = 0;
  }
  const Column& own = columns_[column];
  const auto lastFour = static_cast<std::uint32_t>(own.bytes);
  const std::uint32_t above = lastFour & 0xff;
  contexts_ = {
      0,
      above,
      lastFour & 0xffff,
      lastFour & 0xffffff,
      hashOf(lastFour, 0) + static_cast<std::uint16_t>(own.bytes >> 32),
      hashOf(own.values, 0) + coarse(own.run),
      // An axis that moves smoothly seldom repeats itself exactly.
      coarseSigned(lastFour) | coarseSigned(lastFour >> 8) << 8 |
          coarseSigned(lastFour >> 16) << 16,
      row_,
      row_ + above + 1,
      hashOf(rowAbove_, 0) + row_,
      left_ & 0xffff,
      (left_ & 0xff) | above << 8 | (changes_ & 7) << 16,
  };
  const std::uint32_t id = firstColumnId_ + column;
  for (std::uint32_t i = 0; i < contextCount; ++i)
    contexts_[i] = hashOf(hashOf(id, i << 24), contexts_[i]);
  return above;
}

int ArchiveModel::predict(unsigned node) {
  const std::size_t id = (firstColumnId_ + column_) % columnMixers;
  mixers_ = {&stageWeights_[std::bit_width(node)], &columnWeights_[2 * id + (node == 0 ? 0 : 1)]};
  std::int64_t sum = 0;
  for (std::size_t i = 0; i < contextCount; ++i) {
    const std::uint32_t hash = (contexts_[i] + node * 0x2545f491U) * 0x9e3779b1U;
    Counter& counter = counters_[hash >> counterShift_];
    const auto check = static_cast<std::uint8_t>(hash);
    if (counter.check != check) counter = {.check = check};
    chosen_[i] = &counter;
    inputs_[i] = logits[counter.chance >> 4] * rates[counter.count].trust >> 16;
    sum += std::int64_t{inputs_[i]} * ((*mixers_[0])[i] + (*mixers_[1])[i]);
  }
  chance_ = squash(static_cast<int>(std::clamp<std::int64_t>(sum >> 16, -mostLogit, mostLogit)));
  return chance_;
}

void ArchiveModel::update(bool bit) {
  const int error = (bit ? 65536 : 0) - chance_;
  constexpr int mostWeight = 1 << 20;
  for (std::size_t i = 0; i < contextCount; ++i) {
    const int step = (inputs_[i] * error + (1 << 17)) >> 18;
    for (Weights* mixer : mixers_)
      (*mixer)[i] = std::clamp((*mixer)[i] + step, -mostWeight, mostWeight);
    Counter& counter = *chosen_[i];
    counter.chance += ((bit ? 65535 : 0) - counter.chance) * rates[counter.count].step >> 16;
    if (counter.count < 255) ++counter.count;
  }
}

void ArchiveModel::endByte(std::uint8_t byte) {
  Column& own = columns_[column_];
  const bool changed = byte != (own.bytes & 0xff);
  if (changed) own.values = own.values << 8 | byte;
  own.run = changed ? 0 : own.run + 1;
  own.bytes = own.bytes << 8 | byte;
  left_ = left_ << 8 | byte;
  row_ = hashOf(row_, byte);
  changes_ = changes_ << 1 | (changed ? 1 : 0);
}

}  // namespace replay
