#pragma once

// Random commands for a game of which only the schema is known.

#include <map>
#include <random>

#include "core/value_json.h"

namespace replay {

/// The same numbers on every machine, which the standard's distributions do not promise.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : bits_(seed) {}

  std::uint64_t next() { return bits_(); }
  std::uint64_t below(std::uint64_t bound) { return bits_() % bound; }
  bool oneIn(std::uint64_t chances) { return below(chances) == 0; }
  template <typename List>
  const auto& pick(const List& choices) {
    return choices[below(std::size(choices))];
  }

 private:
  std::mt19937_64 bits_;
};

/// The maker picks values that are small, extreme, or were used by the game itself, since a game
/// rejects most others. Each maker leaves out some kinds of command, so that one kind cannot always
/// undo what another has built.
class CommandMaker {
 public:
  CommandMaker(Schema schema, Dice& dice);

  void learnCommand(Bytes payload);
  /// Takes ids, names and places from a view.
  void learnState(const Schema& schema, Bytes view);

  /// Returns nothing for JSON commands until it has learnt an example.
  std::optional<Buffer> invent();
  /// `payload` with a value or two changed.
  Buffer mutate(Bytes payload);

 private:
  /// A few values, as JSON; a new one replaces an old one.
  using Sample = std::vector<std::string>;

  void keep(Sample& sample, std::string_view value);
  void learn(const Json& json, std::string_view name);
  const std::string* recall(std::string_view name, Json::Type type);

  void writeStruct(const StructType& type, int depth);
  void writeField(const FieldType& field, ValueType type, int depth);
  void writeInteger(std::string_view name, unsigned bits, bool isSigned);
  void writeReal(std::string_view name);
  void writeText(std::string_view name);
  Buffer someBytes();
  void writeMutated(const Json& json, std::string_view name, std::size_t leaves);
  std::optional<Buffer> payloadFromText();

  Schema schema_;
  const TypeTable* types_;
  Dice& dice_;
  std::uint64_t small_;  // The largest number that counts as small.
  bool favoursSmall_;
  std::vector<const FieldType*> kinds_;
  std::map<std::pair<std::string, Json::Type>, Sample> byName_;  // "" has those of any name.
  Sample examples_;
  JsonWriter out_;
  JsonDocument document_;
  ValueParser parser_;
};

}  // namespace replay
