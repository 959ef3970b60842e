#include "hosts/error_watch.h"

namespace replay {

void ErrorWatch::add(std::string_view text) {
  constexpr std::size_t longestLine = 400;
  for (const char each : text) {
    if (each == mark && marks_ != 0) {
      ++marks_;
    } else if (each == '\n') {
      endLine();
    } else if (each != '\r' && line_.size() < longestLine) {
      line_ += each;
    }
  }
}

void ErrorWatch::endLine() {
  constexpr std::string_view request =
      "\x1e"
      "replay: fail on ";
  if (marks_ == 0 && line_.starts_with(request) && line_.size() > request.size()) {
    prefix_ = line_.substr(request.size());
    marks_ = 1;
  } else if (marks_ != 0 && line_.starts_with(prefix_) &&
             (errors_.empty() || errors_.back().answer <= marks_)) {
    errors_.push_back({marks_ + 1, line_});
  }
  line_.clear();
}

std::optional<std::string> ErrorWatch::takeError(std::size_t answer) {
  if (errors_.empty() || errors_.front().answer > answer) return std::nullopt;
  std::string line = std::move(errors_.front().line);
  errors_.pop_front();
  return line;
}

}  // namespace replay
