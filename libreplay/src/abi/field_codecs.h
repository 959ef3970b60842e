#pragma once

#include <map>

#include "replay/described.h"

namespace replay {

/// A codec for each description that a game gives, so that each is compiled once.
class FieldCodecs {
 public:
  /// Throws Error (BadInput) for a wrong description.
  FieldCodec& operator[](const replay_type* type) {
    return codecs_.try_emplace(type, type).first->second;
  }

 private:
  std::map<const replay_type*, FieldCodec> codecs_;
};

}  // namespace replay
