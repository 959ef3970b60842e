#pragma once

#include <map>

#include "replay/described.h"
#include "replay/error.h"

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

/// Under another schema, the tools would take a described state for bytes that have no fields.
inline void requireSchemaForFields(const Schema& stateSchema) {
  if (stateSchema.isJson()) return;
  throw Error(ErrorCode::BadInput, "the state is described, so set state_schema to \"packed\"");
}

}  // namespace replay
