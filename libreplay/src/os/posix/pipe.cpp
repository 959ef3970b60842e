#include "os/pipe.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "os/file_calls.h"

namespace replay::os {

struct Pipe::End {
  Descriptor own;
  // While we hold the reading end too, a write to a dead child cannot raise SIGPIPE.
  Descriptor theirs;
};

bool waitForAny(std::span<const Readiness> wanted, std::chrono::milliseconds longest) {
  std::vector<pollfd> watched;
  watched.reserve(wanted.size());
  for (const Readiness& each : wanted) {
    watched.push_back({each.number, static_cast<short>(each.toSend ? POLLOUT : POLLIN), 0});
  }
  return ::poll(watched.data(), watched.size(), static_cast<int>(longest.count())) > 0;
}

Pipe Pipe::create(Direction direction, Descriptor& theirs) {
  std::array<int, 2> ends{};
  const int result = direction == Direction::Both
                         ? ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data())
                         : ::pipe2(ends.data(), O_CLOEXEC);
  if (result != 0) failWithErrno("a pipe", "create it");
  if (direction == Direction::ToChild) std::swap(ends[0], ends[1]);
  theirs = Descriptor(ends[1]);
  Pipe pipe{Descriptor(ends[0])};
  if (direction == Direction::ToChild) pipe.end_->theirs = duplicate(theirs, "a pipe");
  return pipe;
}

Pipe::Pipe(Descriptor end) : end_(std::make_shared<End>()) {
  ::fcntl(end.number(), F_SETFL, O_NONBLOCK);
  end_->own = std::move(end);
}

bool Pipe::receive(std::string& into) {
  if (!isOpen()) return false;
  std::array<char, std::size_t{1} << 16> piece;
  const ssize_t count = ::read(end_->own.number(), piece.data(), piece.size());
  if (count > 0) {
    into.append(piece.data(), count);
  } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
    end_.reset();
  }
  return count > 0;
}

std::optional<std::size_t> Pipe::send(Bytes bytes) {
  if (!isOpen()) return std::nullopt;
  const int number = end_->own.number();
  const ssize_t count = end_->theirs.isOpen()
                            ? ::write(number, bytes.data(), bytes.size())
                            : ::send(number, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  if (count >= 0) return count;
  return errno == EAGAIN || errno == EINTR ? std::optional<std::size_t>(0) : std::nullopt;
}

bool Pipe::holdsUnreadBytes() const {
  int count = 0;
  return isOpen() && ::ioctl(end_->theirs.number(), FIONREAD, &count) == 0 && count > 0;
}

Readiness Pipe::readyToReceive() { return {isOpen() ? end_->own.number() : -1, false}; }
Readiness Pipe::readyToSend() { return {isOpen() ? end_->own.number() : -1, true}; }

}  // namespace replay::os
