#include "blame/math_calls.h"

#include <fmt/format.h>

#include <algorithm>

#include "blame/source_file.h"
#include "core/error_from.h"
#include "os/file.h"
#include "os/own_process.h"
#include "symbols/symbols.h"

namespace replay {
namespace {

/// Calls and their results as JavaScript prints them, such as "Math.sin(2)", in order of first use.
struct MathResults {
  std::vector<std::string> calls;
  std::vector<std::string> results;
};

/// One run with Math watched.
struct MathRun {
  Snapshot state;
  MathResults log;        ///< Empty if results were imposed.
  bool isCut = false;     ///< The log lacks some calls from the middle of the run.
  Stack stack;            ///< Where the last of the imposed results was first used.
  std::int64_t step = 0;  ///< When that was. Loading the game is -1, and its start is 0.
};

bool isOfNpmPackage(const StackFrame& frame) {
  return frame.file.find("node_modules") != std::string::npos;
}

class MathSearch {
 public:
  MathSearch(Tick tick, const BuildPair& pair, const BuildWithEnvironment& buildWith)
      : tick_(tick), engines_(pair.engines), builds_(pair.builds) {
    for (const Side side : {Before, Now}) {
      std::vector<std::pair<std::string, std::string>> environment = {
          {"REPLAY_MATH", settings_.path()}};
      if (const std::string& preload = engines_.at(side).preload; !preload.empty()) {
        environment.emplace_back("NODE_OPTIONS",
                                 fmt::format("--import={} {}", preload,
                                             os::environmentVariable("NODE_OPTIONS").value_or("")));
      }
      builds_.at(side).build = buildWith(builds_.at(side).build.name, std::move(environment));
    }
  }

  // With all of the other engine's results imposed, the tested one has to play just like it. The
  // shortest such list then ends in a call that matters, however many harmless ones differ.
  bool addLeads(Blame& blame) {
    const MathRun other = play(Before, 0);
    keepDiffering(other.log);
    if (other.isCut) {
      blame.notes.emplace_back(
          "The game made too many calls of Math to keep. Only the first and the last were "
          "compared.");
    }
    const auto agrees = [&](const MathRun& run) {
      return differenceOf(other.state, run.state).isOk();
    };
    std::size_t enough = theirs_.calls.size();
    MathRun agreeing = enough > 0 ? play(Now, enough) : MathRun();
    if (enough == 0 || !agrees(agreeing)) {
      blame.notes.emplace_back(fmt::format(
          "The calls of Math do not explain why {} and {} differ. Look for what cannot be watched: "
          "the operator **, a sort whose comparison is inconsistent, and locales and dates.",
          engines_[Before].name, engines_[Now].name));
      return false;
    }
    for (std::size_t tooFew = 0; tooFew + 1 < enough;) {
      const std::size_t middle = (tooFew + enough) / 2;
      MathRun run = play(Now, middle);
      const bool isEnough = agrees(run);
      (isEnough ? enough : tooFew) = middle;
      if (isEnough) agreeing = std::move(run);
    }
    addCall(blame, enough - 1, agreeing);
    return true;
  }

 private:
  void impose(std::size_t count) const {
    JsonWriter settings;
    writeAsJson(settings, [&](Members& members) {
      members.add("calls", std::span(theirs_.calls).first(count));
      members.add("results", std::span(theirs_.results).first(count));
    });
    os::SharedFile::write(settings_.path())->write(asBytes(settings.text()));
  }

  static const Json& ask(Model& model, std::string_view call, std::string_view arguments,
                         JsonDocument& document) {
    const std::optional<std::string> answer = model.call(call, arguments);
    if (!answer) throw Error(ErrorCode::Unsupported, "its engine did not load the watch");
    return document.parse(*answer);
  }

  /// Plays up to the tick, with the first `imposed` of the other engine's results.
  [[nodiscard]] MathRun play(Side side, std::size_t imposed) const {
    impose(imposed);
    const ReplayedBuild& build = builds_.at(side);
    const std::unique_ptr<Model> model = build.build.create();
    MathRun run{Snapshot::at(tick_, *build.open(), *model, build.playback)};
    JsonDocument document;
    Members members(ask(*model, "takeMath", "{}", document));
    members.add("calls", run.log.calls).add("results", run.log.results).add("isCut", run.isCut);
    members.addIfSet("stack", run.stack).addIfSet("step", run.step);
    return run;
  }

  void keepDiffering(const MathResults& log) {
    JsonWriter request;
    writeAsJson(request, [&](Members& members) { members.add("calls", log.calls); });
    std::vector<std::string> results;
    JsonDocument document;
    Members(ask(*builds_[Now].build.create(), "evaluateMath", request.text(), document))
        .add("results", results);
    if (results.size() != log.calls.size() || results.size() != log.results.size())
      throw Error(ErrorCode::BadInput, "the game did not give one result for each call");
    for (std::size_t index = 0; index < results.size(); ++index) {
      if (results[index] == log.results[index]) continue;
      theirs_.calls.push_back(log.calls[index]);
      theirs_.results.push_back(log.results[index]);
      ours_.push_back(results[index]);
    }
  }

  void addCall(Blame& blame, std::size_t index, const MathRun& run) const {
    const std::string& call = theirs_.calls[index];
    const std::string function = call.substr(0, call.find('('));
    const Tick first = builds_[Now].open()->header().firstTick;
    const std::string when = run.step < 0 ? "while the game loads"
                             : run.step == 0
                                 ? "in the game's start"
                                 : fmt::format("at tick {}", first.value + run.step - 1);
    const auto add = [&](const Stack& stack, std::string why, std::vector<Lead::Value> values) {
      const std::string source(SourceFile(stack.front().file).textOf(stack.front().line));
      blame.leads.push_back({Lead::Kind::Value, stack, std::move(why), source, std::move(values)});
    };
    Stack stack = run.stack;
    std::erase_if(stack, std::not_fn(isGameCode));
    if (stack.empty()) stack = {{function}};
    add(stack, fmt::format("the engines disagree on {} here, {}", function, when),
        {{call, theirs_.results[index], ours_[index]}});
    const auto own = std::ranges::find_if_not(stack, isOfNpmPackage);
    if (own != stack.begin() && own != stack.end())
      add(Stack(own, stack.end()), "the builds part in a call from here", {});
    blame.notes.emplace_back(
        fmt::format("{} gives {} in {}, and {} in {}. With the results of {}, the states agree.",
                    call, theirs_.results[index], engines_[Before].name, ours_[index],
                    engines_[Now].name, engines_[Before].name));
    blame.notes.emplace_back(fmt::format(
        "To agree everywhere, replace {} before the game loads; see \"Engines\" in the manual's "
        "page on JavaScript.",
        function));
  }

  Tick tick_;
  std::array<Engine, 2> engines_;
  os::SharedFile settings_;  // A game reads it whenever it is loaded.
  std::array<ReplayedBuild, 2> builds_;
  MathResults theirs_;             // The other engine's, where the tested one disagrees.
  std::vector<std::string> ours_;  // The tested engine's results for those calls.
};

}  // namespace

bool addMathLeads(Blame& blame, Tick tick, const BuildPair& pair,
                  const BuildWithEnvironment& buildWith) {
  bool isExplained = false;
  const std::optional<Error> error =
      errorFrom([&] { isExplained = MathSearch(tick, pair, buildWith).addLeads(blame); });
  if (error) blame.notes.push_back("Math could not be watched: " + error->message() + ".");
  return isExplained;
}

}  // namespace replay
