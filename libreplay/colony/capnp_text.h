#pragma once

#include <capnp/blob.h>

#include <string_view>

namespace replay::colony {

inline std::string_view viewOf(capnp::Text::Reader text) { return {text.cStr(), text.size()}; }

/// A zero must follow `text`, as it does a std::string's or a literal's.
inline capnp::Text::Reader textOf(std::string_view text) { return {text.data(), text.size()}; }

}  // namespace replay::colony
