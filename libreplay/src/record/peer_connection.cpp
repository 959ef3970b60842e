#include "record/peer_connection.h"

#include <array>
#include <utility>

namespace replay {

std::optional<PeerConnection::Line> PeerConnection::nextLine() {
  while (true) {
    const std::size_t end = std::min(received_.find('\n'), received_.size());
    const bool isWhole = end < received_.size() || (hasEnded_ && (end > 0 || isOverlong_));
    isOverlong_ = isOverlong_ || end > longestLine;
    if (isWhole) {
      Line line{++lines_};
      if (!std::exchange(isOverlong_, false)) line.text = received_.substr(0, end);
      received_.erase(0, end + 1);
      return line;
    }
    if (end > longestLine) received_.clear();
    if (end > longestLine || hasEnded_) return std::nullopt;

    std::array<std::uint8_t, 4096> piece;
    const std::optional<std::size_t> count = socket_.receive(piece);
    if (count == 0U) return std::nullopt;
    hasEnded_ = !count;
    received_ += asText(Bytes(piece).first(count.value_or(0)));
  }
}

void PeerConnection::reply(std::string_view line) {
  if (unsent_.size() < longestLine) unsent_ += line;
}

void PeerConnection::dismiss() {
  hasEnded_ = true;
  isOverlong_ = false;
  received_.clear();
}

bool PeerConnection::flush() {
  if (!unsent_.empty()) unsent_.erase(0, socket_.send(asBytes(unsent_)).value_or(unsent_.size()));
  return !(hasEnded_ && received_.empty() && unsent_.empty() && socket_.hangUp());
}

}  // namespace replay
