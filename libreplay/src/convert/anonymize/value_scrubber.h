#pragma once

#include "convert/anonymize/place_cache.h"
#include "convert/anonymize/scrubber.h"
#include "core/json.h"
#include "core/json_writer.h"
#include "core/kind_finder.h"

namespace replay {

/// Whether `json` is a string, or the {"base64": …} that stands for one which is not UTF-8.
bool isExactText(const Json& json);

/// Replaces the known names in texts and values, and has the free text that is left settled. It
/// borrows the scrubber and the places.
class ValueScrubber {
 public:
  ValueScrubber(Scrubber& scrubber, Places& places) : scrubber_(scrubber), places_(places) {}

  /// Returns `text` with its names replaced, or nothing if it is to be blanked.
  std::optional<std::string> text(const Places::Path& path, std::string_view text,
                                  Aliases::Match match);
  /// Returns the new value if it has to change. A value that is raw, or that does not fit its
  /// schema, is opaque, and blanking leaves no bytes of it.
  std::optional<Buffer> value(std::string_view path, const Schema& schema, Bytes bytes);

  struct ScrubbedCommand {
    bool isDropped = false;  ///< As chat.
    std::optional<Buffer> changed;
  };
  /// Like value(), but a JSON command's kind is part of its path, and chat inside it is dropped.
  /// `kindOf` is for `schema`. Throws Error if a JSON command is not JSON.
  ScrubbedCommand command(KindFinder& kindOf, const Schema& schema, Bytes payload);

  /// Whether a command of this kind is chat, and the user has not chosen what becomes of it.
  [[nodiscard]] bool dropsAsChat(std::string_view kind) const;
  /// Whether `text` is spelt as a kind or a field is, and holds no known name.
  [[nodiscard]] bool isSchemaName(std::string_view text) const;
  /// Whether the scrubber knows `text` at this place for the game's own.
  [[nodiscard]] bool isVocabulary(std::string_view path, std::string_view text) const;

  /// Set this where the names have been replaced already, since one person's alias may be the name
  /// of another.
  bool isRenamed = false;

 private:
  /// Where a JSON value stands. A body is the only member of a command such as {"move":{…}}.
  enum class Position { Top, Body, Member, Element, RepeatedElement };
  /// Which keys of an object pass as the names of fields.
  enum class Fields { Common, WithFieldWord, All };

  [[nodiscard]] bool isPlain(std::string_view text) const;
  [[nodiscard]] bool isChatCommand(const Json& json) const;
  [[nodiscard]] bool namesPerson(const Json& packedType) const;
  void begin(const Schema& schema, bool isCommand);
  std::optional<Buffer> scrub(CachedPlace& top, const Schema& schema, Bytes bytes,
                              const Json* json);
  CachedPlace& memberOf(CachedPlace& holder, std::string_view key, PlaceCache::Spare& spare);
  void writeJson(CachedPlace& at, const Json& json, Position position);
  void writeArray(CachedPlace& at, const Json& list);
  void writeObject(CachedPlace& at, const Json& object, Position position);
  bool hasFieldWords(CachedPlace& at, const Json& object);
  bool hasOnlySettledKeys(CachedPlace& at, const Json& object);
  Fields fieldsOf(CachedPlace& at, const Json& object, Position position);
  [[nodiscard]] std::string renamedKey(std::string_view key) const;
  std::string keyOf(const std::string& holder, std::string_view key, Fields fields);
  void writeTyped(CachedPlace& at, const Json& json, ValueType type);
  void writeText(const CachedPlace& at, const Json& json);
  [[nodiscard]] bool isIdOfPerson(CachedPlace& at, double magnitude) const;
  void writeNumber(CachedPlace& at, const Json& json);
  template <typename Write>
  void writeList(const CachedPlace& at, const Json& list, const Write& write);

  Scrubber& scrubber_;
  Places& places_;
  std::map<std::string, std::string, std::less<>> blankedKeys_;
  PlaceCache cache_;
  JsonDocument document_;

  // These describe the value that is being scrubbed.
  const TypeTable* types_ = nullptr;
  bool isCommand_ = false;
  bool hasChanged_ = false;
  JsonWriter out_;
};

}  // namespace replay
