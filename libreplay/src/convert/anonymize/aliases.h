#pragma once

#include <map>
#include <string>
#include <vector>

namespace replay {

/// `Ana` for `Ana#1234`, as other players write it.
std::string withoutAccountNumber(const std::string& name);

/// People's names, and what stands for each. In a text, a name is also found with JSON's
/// escapes, and in either case of Latin, Greek and Cyrillic letters.
class Aliases {
 public:
  /// A name of under four bytes is found only as a whole word in either case.
  enum class Match { WholeWords, Anywhere };

  /// A name that has an alias keeps it.
  void add(const std::string& name, const std::string& alias);
  /// Adds each name of a list such as "Ana, Bert & Cleo", with a numbered alias.
  void addAuthors(std::string_view list);
  /// `Anon7`, or a higher number if a name or an alias is that already.
  [[nodiscard]] std::string numbered(int number) const;

  /// `name` itself if it has none.
  [[nodiscard]] const std::string& of(const std::string& name) const;
  [[nodiscard]] std::string replacedIn(std::string_view text, Match match) const;
  [[nodiscard]] bool occursIn(std::string_view text) const {
    return replacedIn(text, Match::Anywhere) != text;
  }
  [[nodiscard]] bool empty() const { return aliases_.empty(); }
  [[nodiscard]] std::size_t people() const;
  /// Whether that many bytes are enough for any of the names.
  [[nodiscard]] bool couldFitIn(std::size_t bytes) const;

 private:
  void addSpelling(const std::string& spelling, const std::string& alias);

  std::map<std::string, std::string, std::less<>> aliases_;
  // By first byte, in lower case, and the longest first.
  std::map<char, std::vector<std::pair<std::string, std::string>>> lowered_;
};

}  // namespace replay
