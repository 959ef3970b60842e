#include "os/worker.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <sstream>

#include "os/file_calls.h"
#include "os/own_process.h"

namespace replay::os {
namespace {

using MessageSize = std::uint64_t;
constexpr std::chrono::seconds longWait(60);

}  // namespace

void Channel::send(Bytes message) {
  const MessageSize size = message.size();
  Buffer framed(sizeof size + size);
  std::memcpy(framed.data(), &size, sizeof size);
  std::ranges::copy(message, framed.begin() + sizeof size);
  for (Bytes rest = framed; !rest.empty();) {
    const std::optional<std::size_t> count = pipe_.send(rest);
    if (!count) return;
    if (*count == 0) os::waitForAny(std::array{pipe_.readyToSend()}, longWait);
    rest = rest.subspan(*count);
  }
}

std::optional<std::size_t> Channel::arrivedSize() const {
  MessageSize size = 0;
  const std::size_t waiting = received_.size() - taken_;
  if (waiting < sizeof size) return std::nullopt;
  std::memcpy(&size, received_.data() + taken_, sizeof size);
  return waiting - sizeof size >= size ? std::optional<std::size_t>(size) : std::nullopt;
}

bool Channel::isReady() {
  while (!arrivedSize()) {
    received_.erase(0, std::exchange(taken_, 0));
    if (!pipe_.receive(received_)) return !pipe_.isOpen();
  }
  return true;
}

std::optional<Buffer> Channel::receive() {
  while (!isReady()) waitForAny({this}, longWait);
  const std::optional<std::size_t> size = arrivedSize();
  if (!size) return std::nullopt;
  Buffer message = toBuffer(asBytes(received_).subspan(taken_ + sizeof(MessageSize), *size));
  taken_ += sizeof(MessageSize) + *size;
  return message;
}

bool Channel::waitForAny(const std::vector<Channel*>& channels, std::chrono::milliseconds longest,
                         std::vector<Readiness> wanted) {
  for (Channel* channel : channels) {
    if (channel->arrivedSize() || !channel->pipe_.isOpen()) return true;
    wanted.push_back(channel->pipe_.readyToReceive());
  }
  return os::waitForAny(wanted, longest);
}

Worker::Worker(const SharedMemory& memory, std::size_t number, bool quiet) {
  Descriptor theirs;
  channel = Channel(Pipe::create(Pipe::Direction::Both, theirs));
  Descriptor log;
  output = Pipe::create(Pipe::Direction::FromChild, log);
  const std::string role =
      fmt::format("worker {} {} {} {} {:d} {:d}", theirs.number(), memory.file().number(),
                  ownProcessId(), number, quiet, !quiet && isTerminal(stderr));
  process_.emplace(Launch{.role = role}, SpawnOptions{.output = &log,
                                                      .errors = &log,
                                                      .inherited = {&theirs, &memory.file()},
                                                      .isWorker = true});
}

ProcessEnd Worker::howItEnded() {
  process_->stop();
  return process_->howItEnded();
}

std::optional<Parent> becomeWorker(const std::string& role) {
  std::string name;
  DescriptorNumber pipe = -1;
  DescriptorNumber shared = -1;
  std::int64_t parent = 0;
  std::size_t number = 0;
  bool quiet = false;
  bool isWatched = false;
  std::istringstream(role) >> name >> pipe >> shared >> parent >> number >> quiet >> isWatched;
  if (name != "worker") return std::nullopt;
  prepareAsWorker(parent, std::array{pipe, shared}, quiet);
  // Its output ends up on a terminal, where each line should appear at once.
  if (isWatched) std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  return Parent{Channel(Pipe(Descriptor(pipe))), Descriptor(shared), number};
}

}  // namespace replay::os
