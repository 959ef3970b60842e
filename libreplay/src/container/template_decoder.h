#pragma once

#include <vector>

#include "container/json_slots.h"
#include "container/varint.h"

namespace replay {

/// Turns the records that TemplateEncoder wrote back into JSON texts. Functions throw Error
/// (Corrupt or Limit).
class TemplateDecoder {
 public:
  /// Reads a chunk's templates and words, and forgets the texts of the chunk before.
  void load(ByteCursor& in, bool hasWords);

  /// Appends a record's text to texts(), and returns its size.
  std::uint32_t expand(Bytes record);
  [[nodiscard]] const ScratchBytes& texts() const { return texts_; }

 private:
  /// Some of a template's own text, and the slot after it.
  struct Piece {
    std::uint32_t start = 0;  // In literals_.
    std::uint32_t size = 0;
    chunk::Slot slot = chunk::Slot::None;  // None ends the template.
  };
  struct Template {
    std::uint32_t firstPiece = 0;
    std::size_t recordSize = chunk::templateNumberBytes;
    std::size_t longestText = 0;
  };

  void loadWords(ByteCursor& in);

  std::vector<Template> templates_;
  std::vector<Piece> pieces_;
  Buffer literals_;
  std::vector<std::uint32_t> wordStarts_;  // In words_. A last entry holds where they end.
  ScratchBytes words_;
  ScratchBytes texts_;
};

}  // namespace replay
