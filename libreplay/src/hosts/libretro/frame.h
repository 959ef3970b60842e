#pragma once

#include <optional>

#include "replay/picture.h"

namespace replay::libretro {

/// The last video frame of a core. Most are never looked at, so it is converted only on request.
class Frame {
 public:
  /// Takes a retro_pixel_format, which applies from the next frame on.
  void setFormat(unsigned format) { nextFormat_ = format; }
  /// Copies what a core gives to its video callback. Null repeats the frame before.
  void keep(const void* pixels, unsigned width, unsigned height, std::size_t pitch);
  void clear() { pixels_.clear(); }

  /// Nothing if there is no frame.
  [[nodiscard]] std::optional<Picture> picture() const;

 private:
  unsigned nextFormat_ = 0;  // 0RGB1555, which is libretro's default.
  unsigned format_ = 0;
  unsigned width_ = 0;
  unsigned height_ = 0;
  Buffer pixels_;  // In the core's format, with no gaps between the rows.
};

}  // namespace replay::libretro
