#pragma once

#include "cli/console.h"
#include "verify/bless.h"

namespace replay::cli {

/// Something that a change has done to a replay.
struct BlessEffect {
  /// The summary lists them in this order.
  enum class Kind { LostMarker, Other, Field, FieldInList };

  std::string text;
  Kind kind = Kind::Other;

  friend auto operator<=>(const BlessEffect&, const BlessEffect&) = default;
};

/// What a bless of many replays adds up to, grouped by cause, for the person who reviews it.
class BlessSummary {
 public:
  void add(const std::string& file, const Blessing& blessing);
  /// A replay that could not be read or written.
  void addTrouble(const std::string& file, const Message& message);

  void print(Console& console, bool isDryRun) const;
  [[nodiscard]] std::string markdown(bool isDryRun) const;

 private:
  struct Member {
    std::string file;
    std::string summary;
    std::vector<std::string> details;
    bool gainsOrLosesMarker = false;
  };
  struct Group {
    std::string cause;
    bool isField = false;
    std::vector<Member> members;
    std::map<BlessEffect, std::size_t> effects;  // In how many members each was seen.
  };
  using Finding = std::pair<std::string, std::string>;  // A file, and what is wrong with it.

  [[nodiscard]] std::vector<Group> largestFirst() const;
  [[nodiscard]] std::string totals(bool isDryRun) const;

  std::map<std::string, Group> groups_;
  std::vector<Finding> broken_;
  std::vector<Finding> refused_;
  std::size_t changed_ = 0;
  std::size_t unchanged_ = 0;
};

}  // namespace replay::cli
