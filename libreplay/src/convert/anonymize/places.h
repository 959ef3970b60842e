#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "core/string_map.h"
#include "core/type_table.h"
#include "replay/convert.h"

namespace replay {

/// The first parts of the paths of a replay's places.
namespace place {
constexpr const char* model = "model";
constexpr const char* config = "config";
constexpr const char* metadata = "metadata";
constexpr const char* startState = "startState";
constexpr const char* commands = "commands";
constexpr const char* rejections = "rejections";
constexpr const char* markers = "markers";
constexpr const char* channels = "channels";
constexpr const char* state = "state";
constexpr const char* save = "save";
constexpr const char* attachments = "attachments";
constexpr const char* unknownBlocks = "unknownBlocks";
constexpr const char* crash = "crash";
/// Follows the path of an object, to name its keys.
constexpr const char* keys = ":keys";
}  // namespace place

/// The path that holds `path`; empty if it has only one part.
std::string_view parentOf(std::string_view path);

/// Finds the entry for `path`, or else for the nearest path that holds it.
template <typename Map>
auto findNearest(Map& map, std::string_view path) {
  while (!path.empty() && !map.contains(path)) path = parentOf(path);
  return map.find(path);
}

/// Says what the user chose for each place with free text, and reports those with no choice.
class Places {
 public:
  /// A path, which remembers what was found out about it. So asking again costs no search.
  class Path {
   public:
    Path(std::string text) : text_(std::move(text)) {}
    Path(const char* text) : text_(text) {}

    [[nodiscard]] const std::string& text() const { return text_; }

   private:
    friend class Places;

    /// `Blank` is for a path that the user gave, and `BlankAbove` for one below such a path.
    enum class Choice { Unknown, None, Keep, Blank, BlankAbove };

    std::string text_;
    mutable Choice choice_ = Choice::Unknown;
    mutable std::optional<std::size_t> report_;  // In unsettled_.
  };

  /// Throws Error (BadInput) for a path that no replay has, or that is both kept and blanked.
  Places(const AnonymizeOptions& options, std::vector<FreeText>& unsettled);

  /// Call one of these for each free text, and for each run of opaque bytes. They return whether to
  /// blank it.
  [[nodiscard]] bool blanksText(const Path& path, std::string_view text);
  [[nodiscard]] bool blanksBytes(const Path& path);
  /// Whether blanksText() would keep any further text here, and would have nothing to add.
  [[nodiscard]] bool isDoneWith(const Path& path);
  /// For what is removed unless the user keeps it.
  [[nodiscard]] bool keeps(const Path& path);
  [[nodiscard]] bool blanks(const Path& path);
  /// Whether to take the `keys` of an object for fields, though nothing shows yet that they are.
  /// They are listed at the end, unless this place had several objects and all had these keys.
  [[nodiscard]] bool awaitsRepeat(const Path& path, const std::string& keys);

  /// For what is no free text, and so stays unless the user gave just this path to be blanked.
  [[nodiscard]] bool blanksExactly(const Path& path);
  /// Whether the user gave this path, or one below it.
  [[nodiscard]] bool isNamed(std::string_view path) const { return named_.contains(path); }

  /// These tell which paths exist. A path that another call was given need not be told.
  void notePath(std::string_view path);
  void noteFields(const std::string& path, const TypeTable& types, const StructType& type);

  /// Call this at the end. Throws Error (BadInput) for a path that looks mistyped.
  void finish();

 private:
  struct Choice {
    bool blanks = false;
    bool isUsed = false;
  };

  struct Repeat {
    std::string keys;
    bool isRepeated = false;
    bool differs = false;
  };

  void checkSpelling(std::string_view path, bool blanks);
  void choose(const std::string& path, bool blanks);
  Path::Choice choiceFor(const Path& path);
  FreeText& reportOf(const Path& path);

  std::map<std::string, Choice, std::less<>> choices_;
  std::set<std::string, std::less<>> named_;
  std::set<std::string, std::less<>> existing_;
  std::set<std::string, std::less<>> structs_;  // A schema gave all the paths just below these.
  std::map<std::string, Repeat> repeats_;
  std::size_t searchedPlaces_ = 0;  // By checkSpelling().
  std::vector<FreeText>& unsettled_;
  StringMap<std::size_t> positions_;  // In unsettled_.
};

}  // namespace replay
