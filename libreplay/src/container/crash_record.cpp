#include "container/crash_record.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/bookkeeping.h"
#include "core/error_from.h"
#include "core/members.h"

namespace replay {
namespace {

constexpr std::array<std::string_view, 3> crashKindNames = {"exception", "signal", "error"};

std::optional<Crash> crashNamed(std::string_view name, const Ending& ending) {
  // A text journal can only append, so the last one counts.
  const auto& all = ending.attachments;
  const auto found = std::find_if(all.rbegin(), all.rend(),
                                  [&](const Attachment& each) { return each.name == name; });
  if (found == all.rend() || found->data.size() > longestCrashRecord) return std::nullopt;
  Crash crash;
  if (errorFrom([&] { readFromJson(JsonDocument().parse(asText(found->data)), crash); }))
    return std::nullopt;
  return crash;
}

/// `body` is that of a Crashes block.
void storeCrashLines(std::string_view body, Ending& ending) {
  for (const std::string_view name : {bookkeeping::survivedCrash, bookkeeping::crash}) {
    std::erase_if(ending.attachments, [&](const Attachment& each) { return each.name == name; });
    const std::string_view line = body.substr(0, body.find('\n'));
    if (!line.empty()) ending.attachments.push_back({std::string(name), toBuffer(asBytes(line))});
    body.remove_prefix(std::min(line.size() + 1, body.size()));
  }
}

}  // namespace

std::optional<Crash> crashOf(const Ending& ending) {
  return crashNamed(bookkeeping::crash, ending);
}

std::optional<Crash> survivedCrashOf(const Ending& ending) {
  return crashNamed(bookkeeping::survivedCrash, ending);
}

std::string describe(const Crash& crash) {
  if (!crash.type.empty() && !crash.message.empty()) return crash.type + ": " + crash.message;
  const std::string text = crash.type + crash.message;
  return text.empty() ? "an unknown " + std::string(nameOf(crash.kind)) : text;
}

std::string_view nameOf(Crash::Kind kind) {
  return crashKindNames.at(static_cast<std::size_t>(kind));
}

void readFromJson(const Json& json, Crash::Kind& kind) {
  const auto position = std::ranges::find(crashKindNames, json.asString()) - crashKindNames.begin();
  // A later version may have more kinds.
  kind = position < std::ssize(crashKindNames) ? static_cast<Crash::Kind>(position)
                                               : Crash::Kind::Error;
}

void listMembers(Members& members, Crash& crash) {
  members.add("kind", crash.kind).add("type", crash.type).add("message", crash.message);
  members.add("tick", crash.tick).add("stack", crash.stack);
}

std::string toJson(const Crash& crash) {
  JsonWriter out;
  writeAsJson(out, crash);
  return out.text();
}

Failure asFailure(const Crash& crash) {
  if (crash.kind == Crash::Kind::Signal) {
    return {.kind = Failure::Kind::GameEnded,
            .details = {"was killed by " + describe(crash)},
            .stack = crash.stack};
  }
  return {.kind = Failure::Kind::Error, .details = {describe(crash)}, .stack = crash.stack};
}

void Crashes::storeIn(Ending& ending) const { storeCrashLines(encode(), ending); }

std::string Crashes::encode() const {
  return (survived ? toJson(*survived) : "") + '\n' + (fatal ? toJson(*fatal) : "");
}

void dropCrashesFrom(Tick changed, Ending& ending) {
  std::optional<Crash> survived = survivedCrashOf(ending);
  if (survived && survived->tick.value_or(changed) >= changed) survived.reset();
  Crashes{.survived = std::move(survived)}.storeIn(ending);
}

void LastCrashesBlock::add(const Frame& frame, Bytes body) {
  if (frame.sequence < sequence_) return;
  sequence_ = frame.sequence;
  body_ = body.size() <= 2 * longestCrashRecord + 1 ? asText(body) : "";
}

void LastCrashesBlock::storeIn(Ending& ending) const {
  if (body_) storeCrashLines(*body_, ending);
}

}  // namespace replay
