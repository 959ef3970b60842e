#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "replay/bytes.h"

namespace replay {

/// How a game shows itself on a report page: an image, shapes, or shapes over an image. The image
/// is stretched over the whole picture, and the shapes are drawn in their order.
struct Picture {
  /// A shape fills the box whose top left corner is at `x`, `y`.
  struct Shape {
    enum class Kind {
      Rect,
      Circle,  ///< An ellipse, if the box is not square.
      Line,    ///< From `x`, `y` to `x + width`, `y + height`. Those two may be negative.
      Text,    ///< The label, centred on the box, in letters as high as the box.
    };

    Kind kind = Kind::Rect;
    double x = 0;
    double y = 0;
    double width = 1;
    double height = 1;
    std::uint32_t color = 0x808080;  ///< 0xRRGGBB.
    std::string label;               ///< What this is, for a reader who points at it.
  };

  struct Image {
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    Buffer rgb;  ///< Three bytes for each pixel, in rows from the top. Empty for no image.
  };

  /// In the game's own units, with y growing downwards. Zeros mean the image's size.
  double width = 0;
  double height = 0;
  std::vector<Shape> shapes;
  Image image;
};

}  // namespace replay
