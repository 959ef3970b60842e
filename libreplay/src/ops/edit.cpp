#include "ops/edit.h"

#include "edit/filter_reader.h"
#include "edit/rewrite_guard.h"
#include "verify/edit_evidence.h"

namespace replay {
namespace {

/// Anonymises and re-simulates. Returns null if there is neither to do.
std::unique_ptr<RecordReader> completeEdit(RecordReader& edited, EditEvidence* evidence,
                                           const EditRequest& request, EditResult& result) {
  AnonymizeOptions privacy = request.anonymize.value_or(AnonymizeOptions());
  const auto anonymized = [&] { return anonymize(edited, result.anonymity.emplace(), privacy); };
  if (evidence == nullptr) return request.anonymize ? anonymized() : nullptr;
  privacy.resimulate = [&](RecordReader& changed) {
    // What changed is known only once the replay has been read.
    auto commands = scratchCopyOf(changed);
    result.wasPlayed = !commands->header().startUnknown && result.firstChangedTick();
    result.isRehashed = result.wasPlayed && evidence->difference().isOk();
    return result.wasPlayed ? evidence->restore(*commands) : std::move(commands);
  };
  auto completed = makeSeekable(request.anonymize ? anonymized() : privacy.resimulate(edited));
  evidence->requireDifferenceIn(*completed);
  return completed;
}

void writeEdited(RecordReader& edited, const EditRequest& request, EditResult& result) {
  WriteOptions write = request.write;
  write.tickCount = edited.tickCount();
  const auto writer = createReplay(request.output, edited.header(), write);
  while (const TickRecord* record = edited.next()) {
    ++result.ticks;
    result.commands += std::ssize(record->commands);
    result.rejected += std::ssize(record->rejections);
    writer->write(*record);
  }
  writer->finish(edited.ending());
}

}  // namespace

std::optional<Tick> EditResult::firstChangedTick() const {
  const std::optional<Tick> edited = edits.firstChangedTick;
  const std::optional<Tick> renamed = anonymity ? anonymity->firstChangedTick : std::nullopt;
  return edited && renamed ? std::min(edited, renamed) : std::max(edited, renamed);
}

EditResult editReplay(RecordReader& replay, const EditRequest& request, const ModelFinder& models) {
  SeekableCopies seekable;
  EditOptions options = request.commands.value_or(EditOptions());
  const Tick appendedStart =
      options.append != nullptr ? options.append->header().firstTick : Tick();
  const bool mayHaveGap = appendedStart != Tick();
  RecordReader& original = request.shiftFrom.time || mayHaveGap ? seekable(replay) : replay;
  EditResult result;
  if (mayHaveGap)
    result.closedGap =
        appendedStart - (original.header().firstTick + original.tickCount().value_or(0));
  options.shiftFrom = request.shiftFrom.tickIn(original);
  std::optional<EditEvidence> evidence;
  if (const auto game =
          replay.header().startUnknown ? std::nullopt : models.find(replay.header())) {
    evidence.emplace(Build{*game, models.inNewProcess(game->name)}, request.playback,
                     request.commands ? Counted::Contradictions : Counted::AllFailures);
  }
  RewriteGuard guard;
  const auto admit = [&](RecordReader& input) -> RecordReader& {
    if (!evidence) return guard.protect(input);
    RecordReader& played = seekable(input);
    evidence->addOriginal(played);
    return guard.protect(played);
  };
  RecordReader& guarded = admit(original);
  if (options.append != nullptr) options.append = &admit(*options.append);

  const auto edited = edit(guarded, options, result.edits);
  RecordReader& checked = guard.check(*edited);
  const auto completed = completeEdit(checked, evidence ? &*evidence : nullptr, request, result);
  writeEdited(completed ? guard.check(*completed) : checked, request, result);
  result.lost = guard.lost();
  result.mayHideDifference =
      guard.protectsHashes() && !result.wasPlayed &&
      (result.edits.staleHashes > 0 || (result.anonymity && result.anonymity->droppedOutcomes));
  return result;
}

void listMembers(Members& members, const EditResult& result) {
  members.add("ticks", result.ticks).add("commands", result.commands);
  members.add("droppedCommands", result.droppedCommands());
  members.add("firstChangedTick", result.firstChangedTick()).add("rehashed", result.isRehashed);
  members.addIfSet("closedGap", result.closedGap);
  if (!result.anonymity) return;
  std::vector<std::string> paths;
  for (const FreeText& place : result.anonymity->unsettled) paths.push_back(place.path);
  members.add("namesReplaced", result.anonymity->people);
  members.addIfSet("removed", result.anonymity->removed).addIfSet("mayHoldNames", paths);
}

}  // namespace replay
