#include "edit/append.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/bookkeeping.h"
#include "replay/error.h"
#include "sim/model_fit.h"

namespace replay {
namespace {

std::optional<std::string> misfitOf(const ModelInfo& second, const ModelInfo& first) {
  if (second.name != first.name)
    return fmt::format("it is of the model \"{}\", not \"{}\"", second.name, first.name);
  if (!second.content.empty() && !first.content.empty() && second.content != first.content) {
    return fmt::format("its ROM, map or other content is \"{}\", not \"{}\"", second.content,
                       first.content);
  }
  return schemaMisfit(second.commandSchema, first.commandSchema);
}

}  // namespace

Appended::Appended(RecordReader& first, RecordReader& second)
    : FilterReader(first), second_(second), next_(header_.firstTick), sources_(header_.sources) {
  const auto misfit = misfitOf(second.header().model, header_.model);
  // Where both have a key, the first one's value stays.
  header_.metadata.insert(second.header().metadata.begin(), second.header().metadata.end());
  if (!misfit) return;
  throw Error(ErrorCode::Incompatible, second.name(),
              fmt::format("it cannot follow {}: {}; append a replay of the same game and schema",
                          first.name(), *misfit));
}

/// The second replay's header has no place of its own, so its attachments go to the end too.
void Appended::joinEndings() {
  ending_ = original_.ending();
  const Ending& second = second_.ending();
  ending_.complete = ending_.complete && second.complete;
  for (const auto* attachments : {&second_.header().attachments, &second.attachments}) {
    std::ranges::copy_if(
        *attachments, std::back_inserter(ending_.attachments), [](const Attachment& each) {
          return !bookkeeping::isBookkeeping(each.name) && !bookkeeping::belongsToFormat(each.name);
        });
  }
  std::ranges::copy(second.unknownBlocks, std::back_inserter(ending_.unknownBlocks));
}

const TickRecord* Appended::next() {
  if (const TickRecord* record = isInSecond_ ? nullptr : original_.next()) {
    for (const std::string& name : record->joined) sources_.add(name);
    next_ = record->tick + 1;
    return record;
  }
  isInSecond_ = true;
  const TickRecord* record = second_.next();
  if (record == nullptr) {
    joinEndings();
    return nullptr;
  }
  tick_.assignWithoutCommands(*record);
  tick_.tick = std::exchange(next_, next_ + 1);
  tick_.joined.clear();
  for (const std::string& name : second_.sources().subspan(idsOfSecond_.size())) {
    const std::optional<SourceId> known = sources_.find(name);
    if (!known) tick_.joined.push_back(name);
    idsOfSecond_.push_back(known ? *known : sources_.add(name));
  }
  for (std::size_t position = 0; position < record->commands.size(); ++position) {
    const Command& command = record->commands[position];
    tick_.addInPlaceOf({idsOfSecond_[command.source], command.payload}, *record, position);
  }
  return &tick_.record();
}

}  // namespace replay
