#include <fmt/format.h>

#include "cli/interrupt.h"
#include "cli/options/input.h"
#include "cli/subcommand.h"
#include "core/parse_number.h"
#include "hosts/token_listener.h"
#include "spectate/server.h"

namespace replay::cli {
namespace {

spectate::Clock::duration parseDelay(const std::string& text) {
  constexpr double hour = 3600;
  const double seconds = parseDecimal<double>(text).value_or(-1);
  if (seconds >= 0 && seconds <= hour) {
    return std::chrono::round<spectate::Clock::duration>(std::chrono::duration<double>(seconds));
  }
  throw Error(ErrorCode::BadInput,
              fmt::format("\"{}\" will not do; give seconds, from 0 to {}", text, hour));
}

class Serve final : public Action {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("FILE", "FILE", path_, "A replay, finished or being recorded").required = true;
    arguments.number("--port", address_.port, 0, UINT16_MAX,
                     "0 is any that is free (default: 7450)");
    arguments.text("--host", "ADDRESS", address_.host,
                   "Where to listen; 0.0.0.0 lets other machines in (default: 127.0.0.1)");
    arguments.add("--delay", "SECONDS", "Keep spectators this far behind the recording",
                  [this](const std::string& given) { delay_ = parseDelay(given); });
    arguments.add("--token", "TEXT",
                  "What ends the address, for one that stays the same (default: random)",
                  [this](const std::string& given) { token_ = checkedToken(given); });
    input_.declare(arguments);
  }

  Exit run(Context& context) override {
    return context.onInput(path_, [&] {
      Exit status = Exit::Fine;
      spectate::Broadcast broadcast = open(context, status);
      broadcast.update(spectate::Clock::now());
      TokenListener listener(address_, token_);
      const Interrupt interrupt;
      announce(context, listener.address());
      spectate::serve(
          broadcast, [&] { return listener.poll(); }, [] { return !Interrupt::wasAsked(); });
      return status;
    });
  }

 private:
  spectate::Broadcast open(Context& context, Exit& status) const {
    if (spectate::canFollow(path_))
      return spectate::broadcastOfRecording(path_, delay_, input_.read.maxExpansion);
    const auto reader = input_.open(context, path_);
    os::ScratchFile scratch(reader->name());
    Writer writer(std::move(scratch.output), reader->header());
    copy(*reader, writer);
    status = context.noteLosses(reader->name(), reader->ending());
    return {std::move(scratch.input), std::nullopt, delay_, input_.read.maxExpansion};
  }

  void announce(Context& context, const os::Address& address) const {
    const std::string url = fmt::format("tcp://{}/{}", address.text(), token_);
    if (context.json) {
      context.console.json([&](Members& members) {
        members.add("file", path_).add("address", url).add("port", address.port);
      });
    } else {
      context.console.line(fmt::format("{}: serving it until Ctrl-C at {}", path_, url));
    }
    context.console.flush();
  }

  std::string path_;
  os::Address address_{.port = 7450};
  std::string token_ = newToken();
  spectate::Clock::duration delay_{};
  InputOptions input_;
};

}  // namespace

Subcommand serveCommand() {
  return {.name = "serve",
          .summary = "Stream a replay, finished or still being recorded, to spectators",
          .examples = {"serve game.rply", "serve game.rply --host 0.0.0.0 --port 9000 --delay 30",
                       "play tcp://127.0.0.1:7450/TOKEN"},
          .create = createAction<Serve>};
}

}  // namespace replay::cli
