#pragma once

#include <vector>

#include "core/json.h"
#include "replay/schema.h"

namespace replay {

/// Hashes the state of a game that has no hash of its own. Replays hold the results, so they must
/// never change. docs/c.md defines them.
class StateHasher {
 public:
  /// Hashes JSON by its value, and anything else by its bytes. Throws Error (BadInput) for invalid
  /// JSON.
  std::uint64_t operator()(const Schema& schema, Bytes state);

 private:
  void add(const Json& value);
  void addMembers(const Json& object);
  void addNumber(std::string_view text);
  void addWord(char tag, std::uint64_t word);
  void addText(char tag, std::string_view text);

  JsonDocument document_;
  std::string canonical_;
  std::vector<const Json*> members_;  // Of each object that is being added, outermost first.
};

}  // namespace replay
