#pragma once

// How both sides of the line protocol spell values. formats/protocol.md describes it.

#include "core/value_json.h"
#include "replay/failure.h"
#include "replay/message.h"
#include "replay/model.h"

namespace replay::protocol {

constexpr int version = 1;

/// A game's answer to `hello`.
struct Greeting {
  ModelInfo info;
  bool binarySaves = false;
  bool loadsExactly = true;

  [[nodiscard]] Schema saveSchema() const { return binarySaves ? Schema() : Schema::json(); }
  /// Only JSON text is worth spelling out: no one reads a state on its way.
  [[nodiscard]] Schema viewSchema() const {
    return info.stateSchema == Schema::json() ? Schema::json() : Schema();
  }
};

// The write…() functions add members to an object that is open.

void writeGreeting(JsonWriter& out, const Greeting& greeting);
/// Throws Error (Unsupported) for another version of the protocol.
Greeting readGreeting(const Json& answer);

/// Adds `error`. Its remedies go with it, so that the caller can put them in its own words.
void writeError(JsonWriter& out, const Message& error);
/// The answer must have an `error`.
Message readError(const Json& answer);

/// After a call has failed, this optional call asks a binding where the game threw.
constexpr std::string_view takeStackCall = "takeStack";
/// Adds `stack`, unless that is empty.
void writeStack(JsonWriter& out, const Stack& stack);
/// Empty if `frames` is null or no stack, since a bad one must not hide the failure that it is for.
Stack readStack(const Json* frames);

void writeHash(JsonWriter& out, std::uint64_t hash);
/// The first 16 digits, with zeros after them if there are fewer.
std::uint64_t readHash(const Json& answer);
/// See StepOutput::hashDigest.
std::uint64_t readHashDigest(const Json& answer);

void writeOutput(JsonWriter& out, const StepOutput& output);
void readOutput(const Json& answer, std::size_t commandCount, const Schema& saveSchema,
                StepOutput& output);

/// A value, which for JSON keeps its text as far as one line can.
void writePayload(JsonWriter& out, const Schema& schema, Bytes payload, JsonDocument& scratch);

}  // namespace replay::protocol
