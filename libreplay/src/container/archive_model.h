#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace replay {

/// Predicts the bytes of a table, row by row, by context mixing. Each context, such as the byte
/// above or the bytes to the left, counts what followed it before, and a mixer learns how far to
/// trust each. Every number here is a part of the file format: see formats/codecs.md.
class ArchiveModel {
 public:
  /// Its memory grows with `contentBytes`, up to 17 MiB.
  explicit ArchiveModel(std::size_t contentBytes);

  void beginSegment(std::size_t columns);
  /// Returns the byte above.
  std::uint8_t beginByte(std::size_t column);
  /// The chance of a 1, from 1 to 65535 in 65536. Node 0 asks whether the byte is that above. If it
  /// is not, its bits follow from the highest, and the node is 1 followed by the bits so far.
  int predict(unsigned node);
  void update(bool bit);
  void endByte(std::uint8_t byte);

 private:
  static constexpr std::size_t contextCount = 12;
  using Weights = std::array<std::int32_t, contextCount>;

  struct Counter {
    std::uint16_t chance = 32768;
    std::uint8_t count = 0;
    std::uint8_t check = 0;  ///< Tells apart most contexts that share the counter.
  };
  /// What is known of the rows above.
  struct Column {
    std::uint64_t bytes = 0;   ///< The last eight, the latest lowest.
    std::uint32_t values = 0;  ///< The last four that differed from the one before them.
    std::uint32_t run = 0;     ///< For how many rows the byte has stayed.
  };

  std::vector<Counter> counters_;
  int counterShift_;
  // A context's weight is the sum of one for the bit's place and one for the column.
  std::array<Weights, 9> stageWeights_;
  std::vector<Weights> columnWeights_;

  std::vector<Column> columns_;
  std::uint32_t firstColumnId_ = 0;
  std::size_t column_ = 0;
  std::uint32_t left_ = 0;      // The row's last four bytes.
  std::uint32_t row_ = 0;       // A hash of all its bytes so far.
  std::uint32_t changes_ = 0;   // A bit for each of them: whether it is not the byte above.
  std::uint32_t rowAbove_ = 0;  // The hash of the whole row above.

  std::array<std::uint32_t, contextCount> contexts_{};
  std::array<Counter*, contextCount> chosen_{};
  std::array<Weights*, 2> mixers_{};
  std::array<std::int32_t, contextCount> inputs_{};
  int chance_ = 0;
};

}  // namespace replay
