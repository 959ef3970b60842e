#pragma once

#include <memory>

#include "replay/picture.h"
#include "report/sampling.h"

namespace replay::report {

/// Collects a game's pictures at many ticks, and thins them to fit in `budget` bytes.
class PictureTrack {
 public:
  static constexpr std::size_t mostShapes = 5000;

  PictureTrack(Sampling ticks, std::size_t budget) : sampling(std::move(ticks)), budget_(budget) {}

  /// Ticks must increase, and `picture` must have passed checkPicture().
  void add(const Sample& sample, Picture picture);
  /// Writes null if there are no pictures.
  void write(JsonWriter& out);

  Sampling sampling;

 private:
  struct PackedImage {
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    std::string rgb;
    std::shared_ptr<const PackedImage> base;  ///< If set, `rgb` is XORed with its pixels.
  };
  struct PackedPicture {
    std::string shapes;  ///< JSON: the width, the height, and a list of shapes.
    std::shared_ptr<const PackedImage> image;
  };

  std::shared_ptr<const PackedImage> pack(Picture::Image image);
  void dropUnwanted();
  [[nodiscard]] std::vector<const PackedImage*> images() const;
  [[nodiscard]] std::string content() const;

  std::size_t budget_;
  std::vector<Sample> samples_;
  std::vector<PackedPicture> pictures_;
  std::size_t shapeBytes_ = 0;
  std::size_t imageBytes_ = 0;
  std::uint32_t longestSide_ = 640;
  bool dropsShapes_ = false;

  Buffer lastPixels_;
  std::shared_ptr<const PackedImage> last_;
  Buffer basePixels_;
  std::shared_ptr<const PackedImage> base_;
};

}  // namespace replay::report
