#pragma once

#include <span>
#include <vector>

#include "container/json_slots.h"
#include "container/word_list.h"
#include "core/json.h"

namespace replay {

/// How a value is read from a command's text.
enum class Scan : std::uint8_t {
  End,      ///< There is no value, and the text ends.
  Number,   ///< A JSON number, into whichever slot fits it.
  Decimal,  ///< The same, with a Short in place of an Integer.
  Digits,   ///< Digits in a string.
  String,   ///< All that is between a string's quotes, as a word.
};

/// Some of a template's own text, and the value after it.
struct TemplatePiece {
  Bytes text;
  Scan scan = Scan::End;
  chunk::Slot slot = chunk::Slot::None;
};

/// Finds a command's template and fills its record, in one pass over the text. The templates form a
/// tree of their common starts. Each was valid JSON, and each scan accepts only what keeps it so. A
/// command that matches therefore needs no other check.
class TemplateMatcher {
 public:
  static constexpr std::size_t longestText = chunk::longestWord;
  static constexpr std::uint32_t none = UINT32_MAX;

  TemplateMatcher();

  /// Takes a payload of at most `longestText` bytes. Returns a copy, which ends with a zero and has
  /// the margin that reading numbers needs.
  Bytes load(Bytes payload);
  /// Returns the id of the loaded text's template, or `none`. New words are added to `words`.
  std::uint32_t match(WordList& words);
  /// The slots' bytes from the last match, after room for the template's number.
  [[nodiscard]] std::span<std::uint8_t> record() { return {record_.data(), recordSize_}; }

  /// The last piece includes the text's zero. Two templates that start alike must have the same
  /// scans there. The others may be forgotten, if there are very many.
  void add(std::span<const TemplatePiece> pieces, std::uint32_t id);
  void clear();

 private:
  using NodeId = std::uint16_t;
  static constexpr std::size_t longestNodeText = 2 * lanes::narrow;

  /// It matches its text, and then reads a value or picks a successor by the next byte.
  struct Node {
    std::array<std::uint8_t, longestNodeText> text{};
    std::uint32_t textBits = 0;  // A bit for each byte of the text.
    /// For End, the template's id. For a branch, where its successors start in branches_.
    std::uint32_t target = none;
    std::array<NodeId, chunk::slotKinds> bySlot{};
    std::uint8_t size = 0;
    Scan scan = Scan::End;
    bool branches = false;

    void setText(Bytes bytes);
  };

  /// Follows or adds the nodes for `piece`, from `node` if that is not 0. Returns the first and
  /// last.
  std::pair<NodeId, NodeId> addPiece(NodeId node, const TemplatePiece& piece);
  NodeId addNode(Bytes text, Scan scan);
  /// Makes the node a branch after `size` bytes of its text.
  void split(NodeId node, std::size_t size);
  /// The link from a branch to the node for `rest`, or for a value if that is empty.
  NodeId& linkFrom(NodeId branch, Bytes rest);

  /// These take a word's first byte, and return its number or WordList::none.
  std::uint32_t readString(const std::uint8_t*& text, WordList& words);
  std::uint32_t readUnusualString(const std::uint8_t*& text, WordList& words);

  std::vector<Node> nodes_;  // The first matches nothing.
  std::vector<NodeId> branches_;
  NodeId root_ = 0;
  Buffer text_;
  const std::uint8_t* textEnd_ = nullptr;
  Buffer record_;
  std::size_t recordSize_ = 0;
  JsonDocument json_;
};

}  // namespace replay
