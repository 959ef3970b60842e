#pragma once

#include <string>

#include "convert/zlib_stream.h"
#include "core/text.h"

namespace replay::report {

/// Deflates `content` and encodes it in base64. page/packing.js reverses this.
inline std::string packed(std::string_view content) {
  return toBase64(deflated(asBytes(content), {.level = 5, .finish = true}));
}

/// Tells what packed() will make of a series of texts, by packing a little of them now and then.
class PackedSizes {
 public:
  /// It is zero until there has been enough text to tell.
  double estimate(std::string_view text) {
    total_ += text.size();
    if (total_ + trialBytes >= nextTrial_) recent_ += text.substr(0, 4 * trialBytes);
    if (total_ >= nextTrial_) {
      share_ = static_cast<double>(packed(recent_).size()) / static_cast<double>(recent_.size());
      recent_.clear();
      nextTrial_ = 2 * total_;
    }
    return share_ * static_cast<double>(text.size());
  }

 private:
  static constexpr std::size_t trialBytes = 64 << 10;

  std::string recent_;
  std::uint64_t total_ = 0;
  std::uint64_t nextTrial_ = trialBytes;
  double share_ = 0;
};

/// Cuts `text` to `most` bytes without splitting a character, and escapes control characters.
inline std::string clipped(std::string_view text, std::size_t most = 200) {
  return text.size() <= most ? printable(text) : printable(startOf(text, most)) + "…";
}

}  // namespace replay::report
