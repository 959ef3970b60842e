#include "check/synctest.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/each_replay.h"
#include "cli/options/jobs.h"
#include "cli/options/subjects.h"
#include "cli/print/finding.h"
#include "cli/print/words.h"
#include "cli/subcommand.h"
#include "core/text.h"

namespace replay::cli {
namespace {

constexpr std::array<std::string_view, syncCheckNames.size()> usualCauses = {
    "a clock, an unseeded random number, an order that follows addresses, uninitialised memory, or "
    "state that start() does not reset",
    "an address, a process id, or a hash table that each process seeds anew",
    "state that save() leaves out, or that load() rebuilds differently",
    "state that load() leaves as it was, such as a cache"};

std::vector<std::string_view> namesOf(const std::vector<SyncCheck>& checks) {
  std::vector<std::string_view> names;
  names.reserve(checks.size());
  for (const SyncCheck check : checks) names.push_back(nameOf(check));
  return names;
}

void printJson(Console& console, const std::string& path, const SyncResult& result) {
  JsonWriter out;
  writeFinding(out.beginObject().member("file", path), result.finding);
  out.member("check", result.failed ? std::optional(nameOf(*result.failed)) : std::nullopt);
  out.member("ticks", result.ticks);
  for (const auto& [key, checks] :
       {std::pair("passed", result.passed), {"skipped", result.skipped}}) {
    out.key(key).beginArray();
    for (const SyncCheck check : checks) out.value(nameOf(check));
    out.endArray();
  }
  console.json(out.endObject());
}

void printText(Console& console, const std::string& path, const SyncResult& result) {
  const Finding& finding = result.finding;
  if (finding.isOk()) {
    console.line(fmt::format("{}: ok, {}: {}", path, counted(result.ticks, "tick"),
                             fmt::join(namesOf(result.passed), ", ")),
                 Tone::Good);
    return;
  }
  const std::string run =
      result.failed ? fmt::format("the {} check", nameOf(*result.failed)) : "the plain run";
  console.line(fmt::format("{}: {} {}", path, run, headlineOf(finding)), Tone::Bad);
  if (!finding.fields.empty()) {
    console.line(fmt::format(
        "  {} (the plain run -> {}):", counted(finding.fields.total, "differing field"), run));
    printFields(console, finding.fields, "    ", mostFieldsShown);
  }
  if (!result.failed) return;
  console.line(
      fmt::format("  Look for {}.", usualCauses.at(static_cast<std::size_t>(*result.failed))));
}

class Synctest final : public Action {
 public:
  void declare(Arguments& arguments) override {
    paths_.declare(arguments);
    arguments
        .add("--check", "NAME",
             "Only this one of twice, fresh, save-load and rollback; may be repeated",
             [this](const std::string& name) { choose(name); })
        .repeats = true;
    arguments.number("--rollback", options_.rollback, 1, INT32_MAX,
                     "Ticks to roll back (default: 8)");
    arguments.number("--save-interval", options_.saveInterval, 1, INT32_MAX,
                     "Ticks from one save and load to the next (default: 1)");
    jobs_.declare(arguments);
    subjects_.declare(arguments);
  }

  Exit run(Context& context) override {
    const std::vector<InputFile> files = paths_.expand(context.console, subjects_.input.read);
    subjects_.prepare(context, files);
    if (!chosen_.empty()) options_.checks = chosen_;
    return forEachReplay(
        context, files, jobs_.count, [&](const std::string& path) { return test(path); },
        [&](const std::string& path, const SyncResult& result) {
          (context.json ? printJson : printText)(context.console, path, result);
          if (!result.skipped.empty()) {
            context.console.note(fmt::format("{}: skipped {}, since the model cannot save and load",
                                             path, fmt::join(namesOf(result.skipped), " and ")));
          }
          return exitFor(result.finding.verdict);
        });
  }

 private:
  void choose(const std::string& name) {
    const auto* found = std::ranges::find(syncCheckNames, name);
    if (found == syncCheckNames.end()) {
      throw Error(ErrorCode::BadInput, fmt::format("there is no check \"{}\"; {}", name,
                                                   suggestName(name, syncCheckNames)));
    }
    chosen_.push_back(static_cast<SyncCheck>(found - syncCheckNames.begin()));
  }

  SyncResult test(const std::string& path) {
    SyncResult result = syncTest(subjects_(path), options_);
    // Once in each worker is enough to catch a game that reads the clock.
    options_.outwaitsClock = false;
    if (result.finding.isOk() && (result.passed.empty() || result.ticks == 0)) {
      throw Error(
          ErrorCode::Unsupported,
          path + (result.ticks == 0 ? ": it has no ticks to test; record some"
                                    : ": the model cannot save and load; choose another check"));
    }
    return result;
  }

  InputPaths paths_;
  JobOptions jobs_;
  SubjectOptions subjects_;
  SyncOptions options_{.outwaitsClock = true};
  std::vector<SyncCheck> chosen_;
};

}  // namespace

Subcommand synctestCommand() {
  return {.name = "synctest",
          .summary = "Hunt nondeterminism: run again, in a fresh process, reloaded and rolled back",
          .examples = {"synctest game.rply", "synctest replays/ --check rollback --rollback 30"},
          .create = createAction<Synctest>};
}

}  // namespace replay::cli
