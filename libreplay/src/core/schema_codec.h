#pragma once

// A Schema in the form that a replay's header holds.

#include <kj/exception.h>

#include "replay.capnp.h"
#include "replay/error.h"
#include "replay/schema.h"

namespace replay {

void encodeSchema(const Schema& schema, format::Schema::Builder out);
/// Throws Error (Corrupt) if it is unsound.
Schema decodeSchema(format::Schema::Reader in);

inline std::string toString(capnp::Text::Reader text) { return {text.begin(), text.size()}; }
inline capnp::Text::Reader toText(const std::string& text) { return {text.c_str(), text.size()}; }
inline Bytes toBytes(capnp::Data::Reader data) { return {data.begin(), data.size()}; }
inline capnp::Data::Reader toData(Bytes bytes) { return {bytes.data(), bytes.size()}; }

/// Runs `read`, turning Cap'n Proto's complaints about a message into Error (Corrupt).
template <typename Function>
auto readingMessage(Function read) {
  try {
    return read();
  } catch (const kj::Exception& exception) {
    throw Error(ErrorCode::Corrupt, exception.getDescription().cStr());
  }
}

}  // namespace replay
