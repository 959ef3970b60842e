#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "abi/server.h"
#include "calls.h"
#include "core/error_from.h"
#include "core/json_writer.h"
#include "os/child_process.h"
#include "os/socket.h"
#include "trace/tracing_model.h"

using namespace replay;
using namespace std::chrono_literals;

namespace {

/// Reads and writes a socket as if it were a pipe.
class SocketStream final : public Input, public Output {
 public:
  explicit SocketStream(os::Socket& socket) : socket_(socket) {}

  [[nodiscard]] const std::string& name() const override { return name_; }

  std::size_t read(std::span<std::uint8_t> buffer) override {
    std::optional<std::size_t> count = 0;
    while (count == 0) {
      socket_.waitToReceive(1min);
      count = socket_.receive(buffer);
    }
    return count.value_or(0);
  }

  void write(Bytes bytes) override {
    while (!bytes.empty()) {
      const std::optional<std::size_t> count = socket_.send(bytes);
      if (!count) throw Error(ErrorCode::Io, name_, "it was closed before the answer was sent");
      if (*count == 0) socket_.waitToReceive(1ms);
      bytes = bytes.subspan(*count);
    }
  }

 private:
  os::Socket& socket_;
  std::string name_ = "the connection to replay";
};

/// Connects to the program that started this process, if it listens.
std::optional<os::Socket> connectToHost() {
  const char* port = std::getenv("REPLAY_PORT");
  const char* token = std::getenv("REPLAY_TOKEN");
  std::optional<os::Socket> socket;
  if (port == nullptr || token == nullptr) return socket;
  const std::optional<Error> error = errorFrom([&] {
    // Only the port is taken, so that the environment cannot name another machine.
    socket = os::connectTo({.port = os::Address::parse(port).port});
    JsonWriter line;
    line.beginObject().member("token", token).endObject().endLine();
    SocketStream(*socket).write(asBytes(line.text()));
  });
  if (error) socket.reset();
  return socket;
}

void serveOn(os::Socket& socket, const std::function<std::unique_ptr<Model>()>& create) try {
  SocketStream output(socket);
  serveModel(create, std::make_unique<SocketStream>(socket), output);
} catch (const Error&) {
  // The last answer says what went wrong, and closing at once could lose it.
  for (int tries = 0; tries < 10 && !socket.hangUp(); ++tries) socket.waitToReceive(100ms);
  throw;
}

}  // namespace

int replay_serve(const replay_plugin* plugin, void* game) {
  return c::attempt([&] {
    const auto create = [table = c::callersTable(plugin), game] {
      return withTracing(importModel(table, game));
    };
    // A line that waited in the buffer would come after the message of a crash that followed it.
    std::fflush(stdout);
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    if (std::optional<os::Socket> socket = connectToHost()) return serveOn(*socket, create);
    os::ClaimedStreams streams;
    serveModel(create, std::move(streams.input), *streams.output);
  });
}
