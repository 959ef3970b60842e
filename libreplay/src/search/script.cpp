#include "search/script.h"

#include <algorithm>

#include "container/clip_start.h"
#include "container/rollbacks.h"
#include "core/limits.h"
#include "sim/mispredictor.h"

namespace replay {

class Script::CandidateReader final : public RecordReader {
 public:
  CandidateReader(const Script& script, const Candidate& candidate, std::int64_t offset,
                  const std::optional<Buffer>& save)
      : script_(script),
        candidate_(candidate),
        header_(script.header_),
        offset_(offset),
        pick_(std::ranges::lower_bound(candidate.picks, offset, {}, &Candidate::Pick::offset)) {
    if (save) startClip(header_, {header_.firstTick + offset, save, header_.sources});
  }

  [[nodiscard]] const std::string& name() const override { return script_.name_; }
  [[nodiscard]] const Header& header() const override { return header_; }
  [[nodiscard]] std::span<const std::string> sources() const override { return header_.sources; }
  [[nodiscard]] const Ending& ending() const override { return ending_; }

  const TickRecord* next() override {
    if (offset_ >= candidate_.ticks) return nullptr;
    commands_.clear();
    plays_.steps.clear();
    record_.tick = nextPlay_ = script_.header_.firstTick + offset_;
    record_.microseconds =
        offset_ < std::ssize(script_.lengths_) ? script_.lengths_[offset_] : std::nullopt;
    for (; pick_ != candidate_.picks.end() && pick_->offset == offset_; ++pick_)
      take(script_.commands_[pick_->command]);
    if (nextPlay_ != record_.tick) load(record_.tick);
    record_.commands = commands_;
    record_.rollbacks.reset();
    if (!plays_.steps.empty()) record_.rollbacks = rollbacks_ = plays_.encode(record_.tick);
    ++offset_;
    return &record_;
  }

 private:
  /// Any selection of a rollback's parts is a rollback: a command that lacks its play gets one, and
  /// plays that lack their load get that.
  void take(const Entry& entry) {
    const auto payload = [&] { return Bytes(script_.payloads_).subspan(entry.start, entry.size); };
    if (entry.role == Role::Command) return commands_.push_back({entry.source, payload()});
    if (entry.role == Role::Load) return load(std::min(nextPlay_, record_.tick + entry.size));
    if (entry.role == Role::Play || plays_.steps.empty() || plays_.steps.back().isLoad) {
      if (nextPlay_ - record_.tick == limits::rollbackWindow) load(record_.tick);
      plays_.steps.push_back({false, nextPlay_, entry.microseconds});
      ++nextPlay_;
    }
    if (entry.role == Role::Play) return;
    plays_.steps.back().commands.push_back(
        {script_.discardedSources_.names()[entry.source], payload()});
  }
  void load(Tick tick) {
    plays_.steps.push_back({true, tick});
    nextPlay_ = tick;
  }

  const Script& script_;
  const Candidate& candidate_;
  Header header_;
  Ending ending_;
  std::int64_t offset_;
  std::vector<Candidate::Pick>::const_iterator pick_;
  std::vector<Command> commands_;
  DiscardedPlays plays_;
  Tick nextPlay_;
  Buffer rollbacks_;
  TickRecord record_;
};

void cutTo(Candidate& candidate, std::int64_t ticks) {
  candidate.ticks = std::min(candidate.ticks, ticks);
  std::erase_if(candidate.picks, [&](Candidate::Pick pick) { return pick.offset >= ticks; });
}

Script Script::read(RecordReader& reader, const PlaybackOptions& options,
                    std::optional<Tick> last) {
  Script script(reader.name(), reader.header());
  if (options.config) script.header_.config = *options.config;
  const auto made =
      options.rollbacks == Rollbacks::Mispredicted ? mispredicted(reader, options) : nullptr;
  while (const TickRecord* record = made ? made->next() : reader.next())
    script.addTick(*record,
                   options.rollbacks != Rollbacks::None && (!last || record->tick <= last));
  return script;
}

void Script::add(Entry entry, Bytes payload) {
  // Cap'n Proto reads payloads in place, and needs them aligned.
  payloads_.resize((payloads_.size() + 7) / 8 * 8);
  whole_.picks.push_back(
      {static_cast<std::uint32_t>(commands_.size()), static_cast<std::uint32_t>(whole_.ticks - 1)});
  entry.start = payloads_.size();
  if (entry.role != Role::Load) entry.size = static_cast<std::uint32_t>(payload.size());
  commands_.push_back(entry);
  payloads_.insert(payloads_.end(), payload.begin(), payload.end());
}

void Script::addRollbacks(Bytes rollbacks, Tick tick) {
  for (const DiscardedPlays::Step& step : DiscardedPlays::decode(rollbacks, tick).steps) {
    add({.role = step.isLoad ? Role::Load : Role::Play,
         .size = static_cast<std::uint32_t>(step.tick - tick),
         .microseconds = step.microseconds});
    for (const auto& [name, payload] : step.commands) {
      const std::optional<SourceId> known = discardedSources_.find(name);
      add({.role = Role::DiscardedCommand,
           .source = known ? *known : discardedSources_.add(std::string(name)),
           .microseconds = step.microseconds},
          payload);
    }
  }
}

std::size_t Script::commandsIn(const Candidate& candidate) const {
  return std::ranges::count_if(candidate.picks, [&](Candidate::Pick pick) {
    return commands_[pick.command].role == Role::Command;
  });
}

void Script::addTick(const TickRecord& record, bool keepsRollbacks) {
  const auto offset = static_cast<std::uint32_t>(whole_.ticks++);
  header_.sources.insert(header_.sources.end(), record.joined.begin(), record.joined.end());
  if (keepsRollbacks && record.rollbacks) addRollbacks(*record.rollbacks, record.tick);
  for (const Command& command : record.commands) add({.source = command.source}, command.payload);
  if (!record.microseconds) return;
  lengths_.resize(offset);
  lengths_.push_back(record.microseconds);
}

std::unique_ptr<RecordReader> Script::open(const Candidate& candidate, std::int64_t offset,
                                           const std::optional<Buffer>& save) const {
  return std::make_unique<CandidateReader>(*this, candidate, offset, save);
}

}  // namespace replay
