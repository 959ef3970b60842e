#include "hosts/token_listener.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <random>

#include "core/json.h"
#include "replay/error.h"

namespace replay {
namespace {

constexpr std::size_t longestProof = 1024;
constexpr std::size_t mostCallers = 64;

}  // namespace

std::string newToken() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

std::string checkedToken(const std::string& text) {
  constexpr std::size_t longest = 128;
  const auto fitsAddress = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || byte == '-' || byte == '_';
  };
  if (!text.empty() && text.size() <= longest && std::ranges::all_of(text, fitsAddress))
    return text;
  throw Error(
      ErrorCode::BadInput,
      fmt::format("it has to fit in an address; give 1 to {} letters, digits, - or _", longest));
}

bool isToken(std::string_view given, std::string_view token) {
  std::size_t difference = given.size() ^ token.size();
  for (std::size_t index = 0; index < given.size(); ++index) {
    difference |= static_cast<std::uint8_t>(given[index] ^ token[index % token.size()]);
  }
  return difference == 0;
}

TokenListener::Proof TokenListener::readProof(Caller& caller) const {
  // Byte by byte, since whatever follows the line belongs to the protocol.
  while (!caller.line.ends_with('\n')) {
    std::uint8_t byte = 0;
    const std::optional<std::size_t> count = caller.socket.receive({&byte, 1});
    if (!count || caller.line.size() == longestProof) return Proof::Wrong;
    if (*count == 0) return Proof::Pending;
    caller.line += static_cast<char>(byte);
  }
  JsonDocument document;
  const Json* proof = document.tryParse(caller.line);
  const Json* token = proof != nullptr ? proof->find("token") : nullptr;
  const bool isRight =
      token != nullptr && token->is(Json::Type::String) && isToken(token->asString(), token_);
  return isRight ? Proof::Right : Proof::Wrong;
}

std::optional<os::Socket> TokenListener::poll() {
  std::size_t checked = 0;
  for (std::size_t accepted = 0; accepted < mostCallers; ++accepted) {
    while (checked < callers_.size()) {
      const auto caller = callers_.begin() + static_cast<std::ptrdiff_t>(checked);
      const Proof proof = readProof(*caller);
      if (proof == Proof::Pending) {
        ++checked;
        continue;
      }
      os::Socket socket = std::move(caller->socket);
      callers_.erase(caller);
      if (proof == Proof::Right) return socket;
    }
    std::optional<os::Socket> socket = listener_.accept();
    if (!socket) break;
    hadCallers_ = true;
    // Callers that stay silent must not use up this process's descriptors.
    if (callers_.size() == mostCallers) callers_.pop_front();
    checked = callers_.size();
    callers_.push_back({std::move(*socket)});
  }
  return std::nullopt;
}

}  // namespace replay
