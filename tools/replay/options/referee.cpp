#include "cli/options/referee.h"

#include "cli/print/ruling.h"
#include "core/limits.h"

namespace replay::cli {
namespace {

constexpr std::array<std::string_view, 8> refereesOptions = {
    "--seed",      "--any-seed",     "--start",       "--source",
    "--max-ticks", "--max-commands", "--max-seconds", "--max-memory"};
constexpr std::array<std::string_view, 18> sharedOptions = {
    "PATH",        "--files-from",   "-j,--jobs",       "--reuse-process",  "--model",
    "--content",   "--timeout",      "--start-timeout", "--config",         "--suite",
    "--no-suite",  "--input-format", "--schema",        "-I,--import-path", "--print",
    "--untrusted", "--fail-fast",    "--max-expansion"};

}  // namespace

void RefereeArguments::declare(Arguments& arguments) {
  RefereeOptions& options = request_.options;
  arguments.list("--print", "PATH", printed, "Give this field's final value; may be repeated");
  arguments.flag("--untrusted", isUntrusted,
                 "Referee: play only the commands, from the start that these options name");
  arguments.number("--seed", options.seed, 0, UINT64_MAX, "The game's seed (default: 0)");
  arguments.flag("--any-seed", anySeed_, "Let each replay choose its seed");
  arguments.text("--start", "FILE", startPath_, "Start from a saved game, or a replay's end");
  arguments.list("--source", "NAME", options.sources, "Allow only this player; may be repeated");
  arguments.number("--max-ticks", options.maxTicks, 1, limits::ticks,
                   "Refuse a replay with more ticks (default: 1000000)");
  arguments.number("--max-commands", options.maxCommands, 0, INT64_MAX,
                   "Refuse one with more commands (default: 10000000)");
  arguments.add("--max-seconds", "SECONDS",
                "Give up on one after this long; 0 for no limit (default: 60)",
                [this](const std::string& given) { request_.maxTime = parseSeconds(given); });
  arguments.number("--max-memory", request_.maxMebibytes, 0, UINT32_MAX,
                   "Refuse one that needs more MiB; 0 for no limit (default: 1024)");
  arguments.collectNames(given_);
}

bool RefereeArguments::isGiven(std::string_view name) const {
  return std::ranges::count(given_, name) > 0;
}

void RefereeArguments::requireFit() const {
  const auto refuse = [](const std::string& problem) { throw Error(ErrorCode::BadInput, problem); };
  for (const std::string& name : given_) {
    const bool isReferees = std::ranges::count(refereesOptions, name) > 0;
    if (isReferees && !isUntrusted) refuse(name + " is a rule for a referee; add --untrusted");
    if (isUntrusted && !isReferees && std::ranges::count(sharedOptions, name) == 0)
      refuse("--untrusted has no use for " + name + "; leave it out");
  }
  if (anySeed_ && isGiven("--seed")) refuse("give --seed or --any-seed, not both");
  if (!startPath_.empty() && (anySeed_ || isGiven("--seed") || isGiven("--config")))
    refuse("a game that goes on keeps its set-up; leave out --seed, --any-seed and --config");
}

RefereeRequest RefereeArguments::requestOf(const Context& context,
                                           const CheckOptions& check) const {
  RefereeRequest request = request_;
  RefereeOptions& options = request.options;
  options.values = printed;
  options.config = check.model.playback.config.value_or("");
  if (anySeed_) options.seed.reset();
  if (!startPath_.empty())
    startFromEndOf(*InputOptions{{.maxExpansion = check.input.read.maxExpansion}}.openSeekable(
                       context, startPath_),
                   options);
  return request;
}

Exit RefereeArguments::run(Context& context, const CheckOptions& check, InputPaths paths) const {
  RefereeRequest request = requestOf(context, check);
  request.listFile = std::exchange(paths.listFile, "");
  ReplaySelection selection{check.findSuite()};
  if (paths.namesAny()) selection.files = paths.expand(context.console, check.input.read);
  Batch batch = check.plan(context, std::move(selection));
  // A suite's setting is about its own replays. One stranger's must not sway the next unasked.
  batch.job.reusesProcess = isGiven("--reuse-process");
  std::optional<Exit> status;
  refereeReplays(batch, request, [&](const RefereeReport& report) {
    status = worse(status.value_or(Exit::Fine), printRuling(context, report));
    context.console.flush();
    return status == Exit::Fine || !isGiven("--fail-fast");
  });
  if (status) return *status;
  throw Error(ErrorCode::BadInput, "no replay was named; give a file, a folder or a list of them");
}

}  // namespace replay::cli
