#include "hosts/token_listener.h"

#include <fmt/format.h>

#include <random>

#include "core/json.h"

namespace replay {
namespace {

constexpr std::size_t longestProof = 1024;
constexpr std::size_t mostCallers = 64;

}  // namespace

TokenListener::TokenListener() {
  std::random_device random;
  while (token_.size() < 32) token_ += fmt::format("{:08x}", random());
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
      token != nullptr && token->is(Json::Type::String) && token->asString() == token_;
  return isRight ? Proof::Right : Proof::Wrong;
}

std::optional<os::Socket> TokenListener::poll() {
  if (std::optional<os::Socket> socket = listener_.accept()) {
    hadCallers_ = true;
    // Callers that stay silent must not use up this process's descriptors.
    if (callers_.size() == mostCallers) callers_.pop_front();
    callers_.push_back({std::move(*socket)});
  }
  for (auto caller = callers_.begin(); caller != callers_.end();) {
    const Proof proof = readProof(*caller);
    if (proof == Proof::Right) return std::move(caller->socket);
    caller = proof == Proof::Wrong ? callers_.erase(caller) : caller + 1;
  }
  return std::nullopt;
}

}  // namespace replay
