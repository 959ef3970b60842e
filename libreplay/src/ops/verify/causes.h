#pragma once

// Sorts many reports by what went wrong in them. One cause keeps one group across builds, although
// its lines have moved.

#include "ops/verify/report.h"

namespace replay {

/// What the game said of its failure, or how its process ended, with no tick, id, address or path.
/// It is empty unless the game itself failed.
std::string symptomOf(const CheckResult& result);

/// Whether two builds fail on one replay for what seems to be one cause.
bool failAlike(const CheckResult& a, const CheckResult& b);

/// The reports that have one cause. Those with nothing wrong are one such group too.
struct Cause {
  std::string name;  ///< Such as `crashed: KeyError: 'axe' in Shop.sell`.
  std::size_t size = 0;
  std::map<std::string, std::size_t> byVersion;  ///< By the version that recorded them.
  std::map<Fix::Outcome, std::size_t> fixes;
  VerifyReport shortest;  ///< The one with the fewest ticks.
  Stack stack;            ///< That of the shortest.
  bool isFine = false;
  std::vector<std::size_t> sites;  ///< See CauseTable::add().
  /// The positions of its reports, with the shortest first. Only groupByCause() gives them.
  std::vector<std::size_t> positions;
};

/// It keeps one report for each site: a place at which one build fails.
class CauseTable {
 public:
  /// Returns the number of the report's site.
  std::size_t add(const VerifyReport& report);
  /// The largest come first, and the group with nothing wrong last.
  [[nodiscard]] std::vector<Cause> causes() const;

 private:
  struct Site {
    Cause cause;        // Its name is still empty.
    std::string label;  // The verdict, or what stands for it.
    std::string text;   // The words that all of its symptoms begin with.
    bool varies = false;
    std::string place;  // The innermost frames, with their lines.

    void addText(const std::string& other, bool otherVaries);
    [[nodiscard]] bool saysSameAs(const Site& other) const;
  };

  static void joinSites(std::vector<Site>& known, std::vector<Site> ofBuild);

  std::vector<Site> sites_;
  // The sites' numbers: by what all builds share of a cause, then by build, then by place.
  std::map<std::string, std::map<std::string, std::map<std::string, std::size_t>>> numbers_;
};

/// Also gives each report the name of its cause as its group.
std::vector<Cause> groupByCause(std::span<VerifyReport> reports);

}  // namespace replay
