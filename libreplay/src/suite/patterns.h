#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace replay {

/// `*` is any text within one name, `?` one character of it, and `**` any number of folders.
bool matchesPattern(std::string_view pattern, std::string_view path);

/// Finds the replays that patterns name. It lists each folder once, and a pattern then costs about
/// as much as it matches.
class ReplayFinder {
 public:
  explicit ReplayFinder(std::string folder) : folder_(std::move(folder)) {}

  /// The replays that `pattern` names from the folder, sorted, each with the folder before it. A
  /// folder that it names stands for the replays below it.
  std::vector<std::string> matching(std::string pattern);

 private:
  /// The replays below one folder.
  class Listing {
   public:
    explicit Listing(const std::string& folder);
    /// Those that may match `pattern`, in order.
    std::vector<std::string_view> candidatesFor(std::string_view pattern);

   private:
    struct Suffix {
      std::uint32_t path;
      std::uint32_t offset;
    };

    [[nodiscard]] std::string_view textOf(Suffix suffix) const {
      return std::string_view(paths_[suffix.path]).substr(suffix.offset);
    }
    void sortSuffixes();

    std::vector<std::string> paths_;  // Each has a slash at both ends.
    std::vector<Suffix> suffixes_;    // Of all the paths, sorted.
    int searches_ = 0;
  };

  std::string folder_;
  std::map<std::string, Listing> listings_;
};

}  // namespace replay
