#pragma once

#include <bitset>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/string_map.h"

namespace replay {

/// `Ana` for `Ana#1234`, as other players write it.
std::string withoutAccountNumber(const std::string& name);

/// People's names, and what stands for each. In a text, a name is found in any case, with or
/// without its accents, and with JSON's escapes. No call takes longer for more names.
class Aliases {
 public:
  /// A name of under four letters is always found only as a whole word.
  enum class Match { WholeWords, Anywhere };

  /// A name that has an alias keeps it.
  void add(const std::string& name, const std::string& alias);
  /// Adds each name of a list such as "Ana, Bert & Cleo". Returns the list of their aliases.
  std::string addAuthors(std::string_view list);
  /// Adds the digits of an account's number, which is no further person. An empty `alias` marks a
  /// number that is so short that a game may use it by chance.
  void addNumber(const std::string& digits, const std::string& alias);
  /// `Anon7`, or another number if a name or an alias is that already.
  [[nodiscard]] std::string numbered(int number);

  /// `name` itself if it has none.
  [[nodiscard]] const std::string& of(const std::string& name) const;
  /// Null if `digits` is no account's number.
  [[nodiscard]] const std::string* ofNumber(std::string_view digits) const;
  [[nodiscard]] bool isAlias(std::string_view text) const { return used_.contains(text); }
  [[nodiscard]] std::string replacedIn(std::string_view text, Match match) const;
  [[nodiscard]] bool occursIn(std::string_view text) const {
    return replacedIn(text, Match::Anywhere) != text;
  }
  [[nodiscard]] bool hasNumbers() const { return !numbers_.empty(); }
  [[nodiscard]] std::size_t people() const { return people_; }
  /// It grows with each name or number that is added.
  [[nodiscard]] std::size_t revision() const { return aliases_.size() + numbers_.size(); }

 private:
  struct Letter;
  struct Found {
    std::size_t end = 0;
    const std::string* alias = nullptr;
  };

  static std::vector<Letter> folded(std::string_view text);
  void addSpelling(const std::string& spelling, const std::string& alias);
  [[nodiscard]] bool mayOccurIn(std::string_view text, Match match) const;
  [[nodiscard]] Found longestAt(const std::vector<Letter>& letters, std::size_t start,
                                Match match) const;

  StringMap<std::string> aliases_;
  StringMap<std::string> numbers_;
  StringSet used_;
  std::size_t people_ = 0;
  int lastSpareNumber_ = 0;
  // The folded spellings form a trie, whose root is node 0. A key is a node and a letter.
  std::unordered_map<std::uint64_t, std::uint32_t> children_;
  std::vector<const std::string*> aliasOfNode_{nullptr};
  // The first two letters of each spelling that is ASCII. One letter alone is in every pair.
  std::bitset<std::size_t{128} * 128> firstPairs_;
};

}  // namespace replay
