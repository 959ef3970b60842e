#pragma once

// The JSON form of a picture, which every route from a game uses. docs/watching.md describes it.

#include "core/json.h"
#include "core/json_writer.h"
#include "replay/picture.h"

namespace replay {

/// Throws Error (BadInput), naming the field, for a picture that cannot be shown: a number that is
/// not finite, no positive size, an image whose bytes do not fit its size, or an absurd size.
void checkPicture(const Picture& picture);

/// How many bytes an image of this size has. Throws Error (BadInput) if it is too large.
std::size_t imageBytes(std::uint32_t width, std::uint32_t height);

/// Writes an object, without the members that have their defaults. Check the picture first.
void writePicture(JsonWriter& out, const Picture& picture);

/// Returns a picture that passes checkPicture(), or throws Error (BadInput) with the place and the
/// cause. `image` is used if the JSON has none.
Picture readPicture(const Json& json, Picture::Image image = {});

}  // namespace replay
