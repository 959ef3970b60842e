#include "os/pipe.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "os/process.h"
#include "os/windows/system.h"

namespace replay::os {
namespace {

constexpr DWORD pipeBytes = 1 << 16;

/// A read or a write that runs in the background. Its event is set whenever none is running.
class Transfer {
 public:
  explicit Transfer(const Descriptor& pipe) : pipe_(handleOf(pipe)) {}
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() {
    // The system uses the buffer until it confirms that the transfer is over.
    DWORD count = 0;
    if (isStarted_ && ::CancelIoEx(pipe_, &state_))
      ::GetOverlappedResult(pipe_, &state_, &count, TRUE);
  }

  void startReading() {
    if (prepare()) note(::ReadFile(pipe_, buffer_.data(), pipeBytes, nullptr, &state_));
  }

  void startWriting(Bytes bytes) {
    if (!prepare()) return;
    const auto size = static_cast<DWORD>(std::min<std::size_t>(bytes.size(), pipeBytes));
    std::ranges::copy(bytes.first(size), buffer_.begin());
    note(::WriteFile(pipe_, buffer_.data(), size, nullptr, &state_));
  }

  /// The bytes that were moved: none while it is running, and nothing if the other end is gone.
  std::optional<Bytes> finish() {
    DWORD count = 0;
    if (!hasFailed_ && !::GetOverlappedResult(pipe_, &state_, &count, FALSE)) {
      if (::GetLastError() == ERROR_IO_INCOMPLETE) return Bytes();
      hasFailed_ = true;
    }
    isStarted_ = false;
    return hasFailed_ ? std::nullopt : std::optional(Bytes(buffer_).first(count));
  }

  [[nodiscard]] Readiness readiness() const { return {event_.number()}; }

 private:
  bool prepare() {
    if (isStarted_ || hasFailed_) return false;
    state_ = {};
    state_.hEvent = handleOf(event_);
    return true;
  }

  void note(bool isDone) {
    isStarted_ = isDone || ::GetLastError() == ERROR_IO_PENDING;
    hasFailed_ = !isStarted_;
    if (hasFailed_) ::SetEvent(handleOf(event_));
  }

  HANDLE pipe_;
  Descriptor event_ = own(::CreateEventW(nullptr, TRUE, TRUE, nullptr));
  OVERLAPPED state_{};
  bool isStarted_ = false;
  bool hasFailed_ = false;
  std::array<std::uint8_t, pipeBytes> buffer_;
};

}  // namespace

struct Pipe::End {
  explicit End(Descriptor end) : pipe(std::move(end)) {}

  Descriptor pipe;
  Transfer reading{pipe};
  Transfer writing{pipe};
};

bool waitForAny(std::span<const Readiness> wanted, std::chrono::milliseconds longest) {
  std::vector<HANDLE> events;
  for (const Readiness& each : wanted) {
    // Windows refuses a list that holds one event twice.
    HANDLE event = handleOf(each.number);
    if (each.number != -1 && std::ranges::count(events, event) == 0) events.push_back(event);
  }
  const auto milliseconds = static_cast<DWORD>(longest.count());
  // One wait takes only so many. Beyond that, let the caller look at all of them after a moment.
  if (events.empty() || events.size() > MAXIMUM_WAIT_OBJECTS) {
    ::Sleep(events.empty() ? milliseconds : 1);
    return !events.empty();
  }
  const auto count = static_cast<DWORD>(events.size());
  return ::WaitForMultipleObjects(count, events.data(), FALSE, milliseconds) < count;
}

// Only a named pipe can be used without waiting. The name serves just to open its other end.
Pipe Pipe::create(Direction direction, Descriptor& theirs) {
  const bool sends = direction != Direction::FromChild;
  const bool receives = direction != Direction::ToChild;
  const DWORD mode = (sends ? PIPE_ACCESS_OUTBOUND : 0) | (receives ? PIPE_ACCESS_INBOUND : 0) |
                     FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE;
  Descriptor ours;
  std::string name;
  LARGE_INTEGER now{};
  for (int attempt = 0; !ours.isOpen(); ++attempt) {
    if (attempt == 100) failWithLastError("a pipe", "create it");
    ::QueryPerformanceCounter(&now);
    name = fmt::format("//./pipe/replay-{}-{}", ownProcessId(), now.QuadPart + attempt);
    ours = own(::CreateNamedPipeW(widePath(name).c_str(), mode, PIPE_REJECT_REMOTE_CLIENTS, 1,
                                  pipeBytes, pipeBytes, 0, nullptr));
  }
  // A program expects its standard streams to wait. A worker makes a Pipe of its end too.
  theirs = openShared(name,
                      (sends ? GENERIC_READ : FILE_READ_ATTRIBUTES) |
                          (receives ? GENERIC_WRITE : FILE_WRITE_ATTRIBUTES),
                      OPEN_EXISTING, direction == Direction::Both ? FILE_FLAG_OVERLAPPED : 0);
  if (!theirs.isOpen()) failWithLastError("a pipe", "create it");
  return Pipe(std::move(ours));
}

Pipe::Pipe(Descriptor end) : end_(std::make_shared<End>(std::move(end))) {}

bool Pipe::receive(std::string& into) {
  if (!isOpen()) return false;
  end_->reading.startReading();
  const std::optional<Bytes> arrived = end_->reading.finish();
  arrived ? void(into += asText(*arrived)) : end_.reset();
  return arrived && !arrived->empty();
}

std::optional<std::size_t> Pipe::send(Bytes bytes) {
  if (!isOpen()) return std::nullopt;
  end_->writing.startWriting(bytes);
  const std::optional<Bytes> taken = end_->writing.finish();
  return taken ? std::optional(taken->size()) : std::nullopt;
}

// Only the reading end could tell, and asking it would wait for the other process's read to end.
bool Pipe::holdsUnreadBytes() const { return false; }

Readiness Pipe::readyToReceive() {
  if (!isOpen()) return {};
  end_->reading.startReading();
  return end_->reading.readiness();
}

Readiness Pipe::readyToSend() { return isOpen() ? end_->writing.readiness() : Readiness(); }

}  // namespace replay::os
