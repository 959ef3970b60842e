#pragma once

#include <unordered_map>

#include "container/template_matcher.h"

namespace replay {

/// Decides what of a JSON text goes into its template. A string stays there, less its digits, while
/// its field has had few values, as a kind or a colour has. The strings of other fields are words.
class TemplateMaker {
 public:
  /// `text` is valid JSON, as TemplateMatcher::load() gives it. The pieces last until the next
  /// call. There are none for the rare text that no template can give.
  std::span<const TemplatePiece> split(Bytes text);

  /// Whether the last split() changed how a field is scanned. Earlier templates then no longer fit.
  [[nodiscard]] bool hasChangedRules() const { return hasChangedRules_; }
  [[nodiscard]] std::size_t fieldCount() const { return fields_.size(); }

 private:
  /// A field is a place in the commands, by the keys that lead to it. All of a list's elements are
  /// one field, and so are an object's keys.
  struct Field {
    std::vector<std::uint64_t> spellings;  // Hashes of its strings, less their digits.
    bool holdsWords = false;
    bool hasIntegers = false;
    bool hasDecimals = false;
  };
  struct Container {
    std::uint64_t path = 0;
    bool isObject = false;
  };

  bool splitOnce(Bytes text);
  bool takeNumber(std::uint64_t path);
  /// Returns the hash of the string's spelling, which is 0 for a word.
  std::uint64_t takeString(std::uint64_t path, bool isKey);
  [[nodiscard]] std::size_t mostSpellings(bool isKey, bool looksLikeId) const;
  /// Ends a piece at at_, and goes on after its value.
  void addPiece(Scan scan, chunk::Slot slot, const std::uint8_t* valueEnd);
  void changeRules();

  std::unordered_map<std::uint64_t, Field> fields_;  // By the hash of their path.
  std::size_t templatesMade_ = 0;                    // Since the rules last changed.
  bool hasChangedRules_ = false;

  std::vector<TemplatePiece> pieces_;
  std::vector<Container> containers_;
  const std::uint8_t* pieceStart_ = nullptr;
  const std::uint8_t* at_ = nullptr;
  bool hadString_ = false;
};

}  // namespace replay
