// pdb runs inside the game, whose standard streams are not the user's. So it connects to this
// process, which passes on what the user types and what pdb prints.

#include <array>

#include "hosts/token_listener.h"
#include "ops/debug/debugger.h"
#include "os/posix/terminal.h"

namespace replay {
namespace {

class Pdb final : public Debugger {
 public:
  Pdb(TokenListener listener, std::int64_t process)
      : listener_(std::move(listener)), process_(process) {
    // Where Ctrl-C cannot be passed on, it has to end the run, or nothing could end a hang.
    if (process > 0) ctrlC_.emplace();
  }

  State poll() override {
    if (!socket_) socket_ = listener_.poll();
    if (!socket_) return State::Starting;
    if (ctrlC_) ctrlC_->passOnTo(process_);
    passInput();
    return passOutput() ? State::Ready : State::Ended;
  }

 private:
  void passInput() {
    if (unsent_.empty() && !hasInputEnded_) {
      const std::optional<std::string> typed = os::takeStandardInput();
      hasInputEnded_ = !typed;
      // The socket has to stay open for pdb's output, so Ctrl-D stands for the end.
      unsent_ = typed.value_or("\x04\n");
    }
    if (!unsent_.empty())
      unsent_.erase(0, socket_->send(asBytes(unsent_)).value_or(unsent_.size()));
  }

  /// False once pdb has hung up.
  bool passOutput() {
    std::array<std::uint8_t, std::size_t{1} << 16> piece;
    // A game that prints without end must not keep Ctrl-C from it.
    for (int turns = 0; turns < 256; ++turns) {
      const std::optional<std::size_t> count = socket_->receive(piece);
      if (count.value_or(0) == 0) return count.has_value();
      output_->write(Bytes(piece).first(*count));
    }
    return true;
  }

  TokenListener listener_;
  std::int64_t process_;
  std::optional<os::Socket> socket_;
  std::optional<os::CtrlCCatcher> ctrlC_;
  std::unique_ptr<Output> output_ = os::standardOutput();
  std::string unsent_;
  bool hasInputEnded_ = false;
};

}  // namespace

std::unique_ptr<Debugger> startPdb(Model& game, std::int64_t process, const DebugPlan& plan) {
  TokenListener listener;
  JsonWriter arguments;
  writeAsJson(arguments, [&](Members& members) {
    members.add("port", listener.port()).add("token", listener.token()).include(plan);
  });
  if (!game.call("pdb", arguments.text())) return nullptr;
  return std::make_unique<Pdb>(std::move(listener), process);
}

}  // namespace replay
