#include "report/picture_track.h"

#include <map>
#include <numeric>
#include <set>

#include "report/packing.h"

namespace replay::report {
namespace {

/// Keeps every second, third… pixel of an image that is too large.
Picture::Image shrunk(Picture::Image image, std::uint32_t longestSide) {
  const std::uint32_t step = (std::max(image.width, image.height) - 1) / longestSide + 1;
  if (step == 1) return image;
  Picture::Image small{(image.width - 1) / step + 1, (image.height - 1) / step + 1};
  for (std::size_t y = 0; y < image.height; y += step) {
    for (std::size_t x = 0; x < image.width; x += step) {
      const Bytes pixel = Bytes(image.rgb).subspan(3 * (y * image.width + x), 3);
      small.rgb.insert(small.rgb.end(), pixel.begin(), pixel.end());
    }
  }
  return small;
}

/// A short number stays as the game gave it. For a long one, seven digits place a shape well within
/// a pixel, and take half the room.
void writeCoordinate(JsonWriter& out, double number) {
  constexpr std::ptrdiff_t longest = 13;
  if (const auto whole = static_cast<std::int64_t>(number); static_cast<double>(whole) == number) {
    out.value(whole);
    return;
  }
  char digits[32];
  const char* end = std::to_chars(digits, std::end(digits), number).ptr;
  if (end - digits > longest)
    end = std::to_chars(digits, std::end(digits), number, std::chars_format::general, 7).ptr;
  out.raw({digits, static_cast<std::size_t>(end - digits)});
}

void writeShape(JsonWriter& out, const Picture::Shape& shape) {
  out.beginArray().value(static_cast<int>(shape.kind));
  for (const double number : {shape.x, shape.y, shape.width, shape.height})
    writeCoordinate(out, number);
  out.value(shape.color & 0xffffff).value(clipped(shape.label)).endArray();
}

}  // namespace

void PictureTrack::add(const Sample& sample, Picture picture) {
  JsonWriter out;
  out.real(picture.width > 0 ? picture.width : picture.image.width);
  out.real(picture.height > 0 ? picture.height : picture.image.height).beginArray();
  dropsShapes_ = dropsShapes_ || picture.shapes.size() > mostShapes;
  picture.shapes.resize(std::min(picture.shapes.size(), mostShapes));
  for (const Picture::Shape& shape : picture.shapes) writeShape(out, shape);
  shapeBytes_ += out.endArray().text().size();
  sampling.pace(sample, out.text(), budget_);
  samples_.push_back(sample);
  pictures_.push_back({out.text()});
  while (!picture.image.rgb.empty()) {
    picture.image = shrunk(std::move(picture.image), longestSide_);
    const auto& image = pictures_.back().image = pack(picture.image);
    // An image that hardly compresses loses detail, so that at least a few of them fit.
    if (image->rgb.size() <= budget_ / 8) break;
    longestSide_ /= 2;
  }

  // Shapes are compressed only at the end, and hardly ever to less than this share.
  constexpr std::size_t bestCompression = 40;
  while (imageBytes_ + shapeBytes_ / bestCompression > budget_ && sampling.thin()) dropUnwanted();
}

std::shared_ptr<const PictureTrack::PackedImage> PictureTrack::pack(Picture::Image image) {
  const auto hasSameSize = [&](const std::shared_ptr<const PackedImage>& other) {
    return other && other->width == image.width && other->height == image.height;
  };
  if (hasSameSize(last_) && image.rgb == lastPixels_) return last_;
  PackedImage result{image.width, image.height};
  if (hasSameSize(base_)) {
    Buffer changes = image.rgb;
    for (std::size_t i = 0; i < changes.size(); ++i) changes[i] ^= basePixels_[i];
    result.rgb = packed(asText(changes));
    if (result.rgb.size() * 3 < base_->rgb.size() * 2) result.base = base_;
  }
  if (!result.base) result.rgb = packed(asText(image.rgb));
  imageBytes_ += result.rgb.size();
  last_ = std::make_shared<const PackedImage>(std::move(result));
  if (!last_->base) {
    base_ = last_;
    basePixels_ = image.rgb;
  }
  lastPixels_ = std::move(image.rgb);
  return last_;
}

void PictureTrack::dropUnwanted() {
  std::vector<Sample> samples;
  std::vector<PackedPicture> pictures;
  shapeBytes_ = 0;
  for (const std::size_t position : sampling.wantedOf(samples_)) {
    samples.push_back(samples_[position]);
    shapeBytes_ += pictures.emplace_back(std::move(pictures_[position])).shapes.size();
  }
  samples_ = std::move(samples);
  pictures_ = std::move(pictures);
  imageBytes_ = 0;
  for (const PackedImage* image : images()) imageBytes_ += image->rgb.size();
}

/// Each image that the pictures need, once.
std::vector<const PictureTrack::PackedImage*> PictureTrack::images() const {
  std::vector<const PackedImage*> all;
  std::set<const PackedImage*> seen = {nullptr};
  for (const PackedPicture& picture : pictures_) {
    if (!picture.image) continue;
    for (const PackedImage* image : {picture.image->base.get(), picture.image.get()}) {
      if (seen.insert(image).second) all.push_back(image);
    }
  }
  return all;
}

/// The members `images` and `segments`. The page unpacks only what it needs for the cursor.
std::string PictureTrack::content() const {
  JsonWriter out;
  std::map<const PackedImage*, std::optional<std::size_t>> numbers = {{nullptr, std::nullopt}};
  out.key("images").beginArray();
  for (const PackedImage* image : images()) {
    numbers.emplace(image, numbers.size() - 1);
    out.beginObject().member("width", image->width).member("height", image->height);
    out.member("base", numbers.at(image->base.get())).member("rgb", image->rgb).endObject();
  }
  out.endArray().key("segments").beginArray();
  constexpr std::size_t segmentBytes = 250'000;
  for (std::size_t next = 0; next < pictures_.size();) {
    out.beginObject().member("first", next);
    JsonWriter segment;
    segment.beginArray();
    for (; next < pictures_.size() && segment.text().size() < segmentBytes; ++next) {
      const PackedPicture& picture = pictures_[next];
      segment.beginArray().raw(picture.shapes).value(numbers.at(picture.image.get())).endArray();
    }
    out.member("pictures", packed(segment.endArray().text())).endObject();
  }
  return out.endArray().text();
}

void PictureTrack::write(JsonWriter& out) {
  std::string members;
  do {
    dropUnwanted();
    members = content();
  } while (members.size() > budget_ && sampling.thinToFit(samples_, members.size(), budget_));
  if (pictures_.empty()) {
    out.null();
    return;
  }
  std::vector<std::size_t> all(samples_.size());
  std::iota(all.begin(), all.end(), 0);
  sampling.write(out.beginObject(), samples_, all);
  out.member("mostShapes", dropsShapes_ ? std::optional(mostShapes) : std::nullopt);
  out.raw(members).endObject();
}

}  // namespace replay::report
