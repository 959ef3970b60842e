#pragma once

#include <map>
#include <set>
#include <string>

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
  /// Throws Error (BadInput) for a path that no replay has, or that is both kept and blanked.
  Places(const AnonymizeOptions& options, std::vector<FreeText>& unsettled);

  /// Call one of these for each free text, and for each run of opaque bytes. They return whether to
  /// blank it.
  [[nodiscard]] bool blanksText(std::string_view path, std::string_view text);
  [[nodiscard]] bool blanksBytes(std::string_view path);
  /// For what is removed unless the user keeps it.
  [[nodiscard]] bool keeps(std::string_view path);
  [[nodiscard]] bool blanks(std::string_view path);
  /// Whether to take the `keys` of an object for fields, though nothing shows yet that they are.
  /// They are listed at the end, unless this place had several objects and all had these keys.
  [[nodiscard]] bool awaitsRepeat(const std::string& path, const std::string& keys);

  /// For what is no free text, and so stays unless the user gave just this path to be blanked.
  [[nodiscard]] bool blanksExactly(std::string_view path);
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

  void checkSpelling(std::string_view path, bool blanks) const;
  void choose(const std::string& path, bool blanks);
  const Choice* choiceFor(std::string_view path);
  FreeText& reportOf(std::string_view path);

  std::map<std::string, Choice, std::less<>> choices_;
  std::set<std::string, std::less<>> named_;
  std::set<std::string, std::less<>> existing_;
  std::set<std::string, std::less<>> structs_;  // A schema gave all the paths just below these.
  std::map<std::string, Repeat> repeats_;
  std::vector<FreeText>& unsettled_;
  std::map<std::string, std::size_t, std::less<>> positions_;  // In unsettled_.
};

}  // namespace replay
