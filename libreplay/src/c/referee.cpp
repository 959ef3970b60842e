#include "replay/referee.h"

#include "abi/translation.h"
#include "calls.h"
#include "copies.h"
#include "core/error_from.h"
#include "core/members.h"
#include "recorder_setup.h"
#include "replay_file.h"
#include "verify/result.h"

using namespace replay;

namespace {

/// A replay_ruling with all that it points to.
class OwnedRuling : public replay_ruling {
 public:
  explicit OwnedRuling(const Ruling& ruling) : replay_ruling{} {
    for (const auto& [path, json] : ruling.values)
      values_.push_back(copies_.entry(path, asBytes(json)));
    verdict = copies_.keep(nameOf(ruling.verdict));
    cause = copies_.keep(c::forCaller(ruling.cause));
    refused = copies_.keep(ruling.refused);
    recorded_version = copies_.keep(ruling.recordedVersion);
    model_version = copies_.keep(ruling.modelVersion);
    seed = ruling.seed;
    failing_tick = ruling.failingTick.value_or(Tick{-1}).value;
    ticks = ruling.ticks;
    commands = ruling.commands;
    rejected = ruling.rejected;
    values = values_.data();
    value_count = values_.size();
  }

 private:
  c::Copies copies_;
  std::vector<replay_entry> values_;
};

RefereeOptions refereeOptionsOf(const replay_header& start, std::string_view json,
                                std::uint32_t& maxExpansion) try {
  requireAbiVersion(start.abi_version, "the start");
  const Header header = c::fromC(start);
  RefereeOptions options{header.seed, header.config, header.startState, header.firstTick};
  JsonDocument document;
  bool anySeed = false;
  Members(document.parse(json.empty() ? "{}" : json)
              .expectKeys(
                  {"values", "sources", "max_ticks", "max_commands", "any_seed", "max_expansion"}))
      .addIfSet("values", options.values)
      .addIfSet("sources", options.sources)
      .addIfSet("max_ticks", options.maxTicks)
      .addIfSet("max_commands", options.maxCommands)
      .addIfSet("any_seed", anySeed)
      .addIfSet("max_expansion", maxExpansion);
  if (options.maxTicks < 0 || options.maxCommands < 0)
    throw Error(ErrorCode::BadInput, "a limit cannot be negative");
  if (anySeed) options.seed.reset();
  return options;
} catch (const Error& error) {
  throw error.at("the referee's options");
}

}  // namespace

replay_ruling* replay_referee(const char* path, const replay_plugin* plugin, void* game,
                              const replay_header* start, const char* options) {
  return c::attempt<replay_ruling*>(nullptr, [&] {
    c::ReplayFile file{&c::given(path, "path")};
    const RefereeOptions rules =
        refereeOptionsOf(c::given(start, "start"), textOf(options), file.maxExpansion);
    const std::unique_ptr<Model> model = importModel(c::callersTable(plugin), game);
    std::unique_ptr<RecordReader> reader;
    if (const auto error = errorFrom([&] { reader = file.open(); }))
      return new OwnedRuling({verdictOfUnreadable(*error), error->message()});
    return new OwnedRuling(referee(*reader, *model, rules));
  });
}

void replay_ruling_free(replay_ruling* ruling) { delete static_cast<OwnedRuling*>(ruling); }
