#include "hosts/libretro/frame.h"

#include <libretro.h>

#include <cstring>

namespace replay::libretro {
namespace {

std::size_t pixelBytes(unsigned format) { return format == RETRO_PIXEL_FORMAT_XRGB8888 ? 4 : 2; }

/// Scales the channel of `bits` bits at `shift` to eight. Repeating its top bits keeps white white.
std::uint8_t channelOf(std::uint32_t pixel, int shift, int bits) {
  const std::uint32_t value = pixel >> shift & ((1U << bits) - 1);
  return static_cast<std::uint8_t>(value << (8 - bits) | value >> (2 * bits - 8));
}

/// A pixel has blue in its lowest bits, then green, then red.
template <typename Pixel>
Buffer toRgb(Bytes pixels, int redAndBlueBits, int greenBits) {
  Buffer rgb(pixels.size() / sizeof(Pixel) * 3);
  std::uint8_t* next = rgb.data();
  for (std::size_t at = 0; at < pixels.size(); at += sizeof(Pixel)) {
    Pixel pixel = 0;
    std::memcpy(&pixel, &pixels[at], sizeof pixel);
    *next++ = channelOf(pixel, redAndBlueBits + greenBits, redAndBlueBits);
    *next++ = channelOf(pixel, redAndBlueBits, greenBits);
    *next++ = channelOf(pixel, 0, redAndBlueBits);
  }
  return rgb;
}

}  // namespace

void Frame::keep(const void* pixels, unsigned width, unsigned height, std::size_t pitch) {
  if (pixels == nullptr) return;
  const std::size_t rowBytes = width * pixelBytes(nextFormat_);
  const bool isReadable = pixels != RETRO_HW_FRAME_BUFFER_VALID && rowBytes > 0 &&
                          pitch >= rowBytes && nextFormat_ <= RETRO_PIXEL_FORMAT_RGB565;
  if (!isReadable) return clear();
  format_ = nextFormat_;
  width_ = width;
  height_ = height;
  pixels_.resize(rowBytes * height);
  for (std::size_t row = 0; row < height; ++row) {
    std::memcpy(&pixels_[row * rowBytes], static_cast<const std::uint8_t*>(pixels) + row * pitch,
                rowBytes);
  }
}

std::optional<Picture> Frame::picture() const {
  if (pixels_.empty()) return std::nullopt;
  Picture picture;
  picture.image.width = width_;
  picture.image.height = height_;
  picture.image.rgb =
      format_ == RETRO_PIXEL_FORMAT_XRGB8888
          ? toRgb<std::uint32_t>(pixels_, 8, 8)
          : toRgb<std::uint16_t>(pixels_, 5, format_ == RETRO_PIXEL_FORMAT_RGB565 ? 6 : 5);
  return picture;
}

}  // namespace replay::libretro
