#include "ops/batch/path_queue.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "core/byte_order_mark.h"
#include "core/error_from.h"
#include "os/file.h"

namespace replay {

struct PathQueue::Shared {
  static constexpr std::size_t mostWaiting = 1024;

  void read(Input& input) {
    std::string text;
    std::optional<char> separator;
    Buffer piece(std::size_t{1} << 16);
    for (bool isEnd = false; !isEnd;) {
      const std::size_t count = input.read(piece);
      isEnd = count == 0;
      text += asText(Bytes(piece).first(count));
      if (!separator) {
        if (!isEnd && text.find_first_of({"\n\0", 2}) == std::string::npos) continue;
        separator = text.find('\0') != std::string::npos ? '\0' : '\n';
        text = std::string(withoutByteOrderMark(text));
      }
      if (isEnd) text += *separator;
      std::string_view rest = text;
      for (std::size_t end = 0; (end = rest.find(*separator)) != std::string::npos;) {
        std::string_view path = rest.substr(0, end);
        rest.remove_prefix(end + 1);
        if (separator == '\n' && path.ends_with('\r')) path.remove_suffix(1);
        if (!path.empty() && !add(path)) return;
      }
      text = std::string(rest);
    }
  }

  /// Returns whether more are wanted.
  bool add(std::string_view path) {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return paths.size() < mostWaiting || hasEnded; });
    paths.emplace_back(path);
    changed.notify_all();
    return !hasEnded;
  }

  void end(std::optional<Error> cause) {
    const std::lock_guard lock(mutex);
    hasEnded = true;
    error = std::move(cause);
    changed.notify_all();
  }

  [[nodiscard]] bool isReady() const { return !paths.empty() || hasEnded; }

  /// The caller holds the mutex.
  std::optional<std::string> take() {
    if (paths.empty() && error) throw Error(*error);
    if (paths.empty()) return std::nullopt;
    std::string path = std::move(paths.front());
    paths.pop_front();
    if (paths.size() == mostWaiting / 2) changed.notify_all();
    return path;
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::string> paths;
  bool hasEnded = false;
  std::optional<Error> error;
};

PathQueue::PathQueue(const std::string& listFile) : shared_(std::make_shared<Shared>()) {
  // A read that waits cannot be cut short, so the thread is never joined.
  std::thread([shared = shared_,
               input = listFile == "-" ? os::standardInput() : os::openInput(listFile)] {
    shared->end(errorFrom([&] { shared->read(*input); }));
  }).detach();
}

PathQueue::~PathQueue() { shared_->end({}); }

std::optional<std::string> PathQueue::next() {
  std::unique_lock lock(shared_->mutex);
  shared_->changed.wait(lock, [&] { return shared_->isReady(); });
  return shared_->take();
}

std::optional<std::string> PathQueue::next(std::chrono::milliseconds longest) {
  std::unique_lock lock(shared_->mutex);
  shared_->changed.wait_for(lock, longest, [&] { return shared_->isReady(); });
  return shared_->take();
}

std::vector<std::string> PathQueue::nextBurst(std::chrono::milliseconds pause) {
  std::vector<std::string> paths;
  for (std::optional<std::string> path = next(); path; path = next(pause))
    paths.push_back(std::move(*path));
  return paths;
}

bool PathQueue::hasEnded() const {
  const std::lock_guard lock(shared_->mutex);
  return shared_->hasEnded && shared_->paths.empty();
}

}  // namespace replay
