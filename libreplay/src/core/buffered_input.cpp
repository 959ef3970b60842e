#include "core/buffered_input.h"

#include <algorithm>
#include <utility>

#include "core/limits.h"
#include "replay/error.h"

namespace replay {

std::size_t BufferedInput::read(std::span<std::uint8_t> buffer) {
  if (start_ == end_) fill(1);
  const Bytes bytes = take(std::min(buffer.size(), end_ - start_));
  std::copy_n(bytes.data(), bytes.size(), buffer.data());
  return bytes.size();
}

void BufferedInput::seek(std::uint64_t offset) {
  if (offset >= bufferOffset_ && offset - bufferOffset_ <= end_) {
    start_ = offset - bufferOffset_;
    return;
  }
  input_->seek(offset);
  bufferOffset_ = offset;
  start_ = end_ = readAhead_ = 0;
}

std::string_view BufferedInput::takeLine(std::size_t longest) {
  for (std::size_t searched = 0;;) {
    const std::string_view held = asText({buffer_.data() + start_, end_ - start_});
    const std::size_t feed = held.find('\n', searched);
    if (feed != std::string_view::npos) return asText(take(feed + 1));
    searched = held.size();
    if (searched > longest) {
      throw Error(ErrorCode::Limit, name(),
                  "a line is past the limit of " + std::to_string(longest / limits::mebibyte) +
                      " MiB; split it");
    }
    if (peek(searched + 1).size() == searched) return asText(take(searched));
  }
}

void BufferedInput::fill(std::size_t count) {
  if (start_ > 0) std::copy(buffer_.data() + start_, buffer_.data() + end_, buffer_.data());
  bufferOffset_ += start_;
  end_ -= std::exchange(start_, 0);
  // Read further ahead the longer reading is sequential, so that a seek fetches little.
  readAhead_ = std::clamp<std::size_t>(2 * readAhead_, 4096, 65536);
  while (end_ < count) {
    // Grow in steps. Otherwise a short file that claims a huge length would get it all allocated.
    const std::size_t wanted = std::min(count, 2 * end_ + limits::mebibyte) + readAhead_;
    if (buffer_.size() < wanted) buffer_.resize(wanted);
    const std::size_t got = input_->read({buffer_.data() + end_, wanted - end_});
    if (got == 0) return;
    end_ += got;
  }
}

}  // namespace replay
