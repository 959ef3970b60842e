#pragma once

#include <vector>

#include "core/json.h"

namespace replay {

/// Says when two JSON values are the same: when they give the same bytes here. The state hash and
/// every comparison rest on this. Replays hold hashes of the bytes, so they must never change.
/// docs/c.md defines them.
class CanonicalJson {
 public:
  /// The result lasts until the next call.
  std::string_view operator()(const Json& value);

 private:
  void add(const Json& value);
  void addMembers(const Json& object);
  void addNumber(std::string_view text);
  void addWord(char tag, std::uint64_t word);
  void addText(char tag, std::string_view text);

  std::string canonical_;
  std::vector<const Json*> members_;  // Of each object that is being added, outermost first.
};

}  // namespace replay
