#include "spectate/live_input.h"

#include <algorithm>
#include <thread>

#include "container/block.h"
#include "core/buffered_input.h"
#include "core/json_writer.h"
#include "os/file.h"
#include "os/paths.h"
#include "os/socket.h"
#include "replay/error.h"

namespace replay::spectate {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view scheme = "tcp://";

class ServerInput final : public Input {
 public:
  ServerInput(std::string url, os::Socket socket, GoOn goOn)
      : url_(std::move(url)), socket_(std::move(socket)), goOn_(std::move(goOn)) {}

  [[nodiscard]] const std::string& name() const override { return url_; }

  std::size_t read(std::span<std::uint8_t> buffer) override {
    while (goOn_()) {
      socket_.waitToReceive(100ms);
      const std::optional<std::size_t> count = socket_.receive(buffer);
      if (!count && !isAdmitted_) {
        throw Error(ErrorCode::Io, url_,
                    "the server hung up before it sent anything; give the "
                    "whole address that it printed, as tcp://HOST:PORT/TOKEN");
      }
      if (count == 0U) continue;
      isAdmitted_ = true;
      return count.value_or(0);
    }
    return 0;
  }

 private:
  std::string url_;
  os::Socket socket_;
  GoOn goOn_;
  bool isAdmitted_ = false;
};

}  // namespace

bool isServer(std::string_view path) { return path.starts_with(scheme); }

std::unique_ptr<Input> connectToServer(const std::string& url, GoOn goOn) {
  // The input's name goes into messages and pages, so it leaves out the token.
  const std::string name = url.substr(0, url.find('/', scheme.size()));
  std::string_view token = std::string_view(url).substr(std::min(name.size() + 1, url.size()));
  if (token.ends_with('/')) token.remove_suffix(1);
  os::Address address;
  try {
    address = os::Address::parse(name.substr(scheme.size()));
  } catch (const Error& error) {
    throw error.at(name);
  }
  os::Socket socket = os::connectTo(address);
  // A new connection has room for one short line.
  socket.send(
      asBytes(JsonWriter().beginObject().member("token", token).endObject().endLine().text()));
  return std::make_unique<ServerInput>(name, std::move(socket), std::move(goOn));
}

bool canFollow(const std::string& path) {
  if (path == "-" || isServer(path)) return false;
  for (int tries = 0; tries < 100 && !os::exists(path); ++tries) std::this_thread::sleep_for(10ms);
  if (!os::isRegularFile(path)) return false;
  BufferedInput file(os::openInput(path));
  const Bytes start = file.peek(fileMagic.size());
  return std::ranges::equal(start, Bytes(fileMagic).first(start.size()));
}

void requireGrowth(const std::string& name, std::uint64_t earlier, std::uint64_t now) {
  if (now >= earlier) return;
  throw Error(ErrorCode::Io, name, "it was overwritten while it was followed; start again");
}

}  // namespace replay::spectate
