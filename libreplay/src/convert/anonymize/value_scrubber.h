#pragma once

#include "convert/anonymize/places.h"
#include "convert/anonymize/scrubber.h"
#include "core/json.h"
#include "core/json_writer.h"
#include "core/type_table.h"

namespace replay {

/// Whether `json` is a string, or the {"base64": …} that stands for one which is not UTF-8.
bool isExactText(const Json& json);

/// Replaces the known names in texts and values, and has the free text that is left settled. It
/// borrows the scrubber and the places.
class ValueScrubber {
 public:
  ValueScrubber(Scrubber& scrubber, Places& places) : scrubber_(scrubber), places_(places) {}

  /// Returns `text` with its names replaced, or nothing if it is to be blanked.
  std::optional<std::string> text(std::string_view path, std::string_view text,
                                  Aliases::Match match);
  /// Returns the new value if it has to change. A value that is raw, or that does not fit its
  /// schema, is opaque, and blanking leaves no bytes of it.
  std::optional<Buffer> value(std::string_view path, const Schema& schema, Bytes bytes);
  /// Like value(), but a JSON command's kind is part of its path, and chat inside it is dropped.
  std::optional<Buffer> command(std::string_view kind, const Schema& schema, Bytes payload);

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
  std::optional<Buffer> scrub(const Schema& schema, Bytes bytes);
  void writeJson(const Json& json, Position position);
  void writeArray(const Json& list);
  void writeObject(const Json& object, Position position);
  Fields fieldsOf(const Json& object, Position position);
  [[nodiscard]] std::string renamedKey(std::string_view key) const;
  std::string keyOf(std::string_view key, Fields fields);
  void writeTyped(const Json& json, ValueType type);
  void writeText(const Json& json);
  [[nodiscard]] bool isIdOfPerson(double magnitude) const;
  void writeNumber(const Json& json);
  template <typename Write>
  void writeList(const Json& list, const Write& write);

  Scrubber& scrubber_;
  Places& places_;
  std::map<std::string, std::string, std::less<>> blankedKeys_;
  std::map<std::string, bool, std::less<>> kindsWithText_;
  JsonDocument document_;

  // These describe the value that is being scrubbed.
  std::string path_;
  const TypeTable* types_ = nullptr;
  bool isCommand_ = false;
  bool hasChanged_ = false;
  JsonWriter out_;
};

}  // namespace replay
