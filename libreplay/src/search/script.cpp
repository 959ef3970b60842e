#include "search/script.h"

#include <algorithm>

#include "container/clip_start.h"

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
    for (; pick_ != candidate_.picks.end() && pick_->offset == offset_; ++pick_) {
      const Entry& entry = script_.commands_[pick_->command];
      commands_.push_back(
          {entry.source, Bytes(script_.payloads_).subspan(entry.start, entry.size)});
    }
    record_.tick = script_.header_.firstTick + offset_;
    record_.commands = commands_;
    record_.microseconds =
        offset_ < std::ssize(script_.lengths_) ? script_.lengths_[offset_] : std::nullopt;
    ++offset_;
    return &record_;
  }

 private:
  const Script& script_;
  const Candidate& candidate_;
  Header header_;
  Ending ending_;
  std::int64_t offset_;
  std::vector<Candidate::Pick>::const_iterator pick_;
  std::vector<Command> commands_;
  TickRecord record_;
};

void cutTo(Candidate& candidate, std::int64_t ticks) {
  candidate.ticks = std::min(candidate.ticks, ticks);
  std::erase_if(candidate.picks, [&](Candidate::Pick pick) { return pick.offset >= ticks; });
}

Script Script::read(RecordReader& reader, const std::optional<std::string>& config) {
  Script script(reader.name(), reader.header());
  if (config) script.header_.config = *config;
  while (const TickRecord* record = reader.next()) script.addTick(*record);
  return script;
}

void Script::addTick(const TickRecord& record) {
  const auto offset = static_cast<std::uint32_t>(whole_.ticks++);
  header_.sources.insert(header_.sources.end(), record.joined.begin(), record.joined.end());
  for (const Command& command : record.commands) {
    // Cap'n Proto reads payloads in place, and needs them aligned.
    payloads_.resize((payloads_.size() + 7) / 8 * 8);
    whole_.picks.push_back({static_cast<std::uint32_t>(commands_.size()), offset});
    commands_.push_back(
        {command.source, static_cast<std::uint32_t>(command.payload.size()), payloads_.size()});
    payloads_.insert(payloads_.end(), command.payload.begin(), command.payload.end());
  }
  if (!record.microseconds) return;
  lengths_.resize(offset);
  lengths_.push_back(record.microseconds);
}

std::unique_ptr<RecordReader> Script::open(const Candidate& candidate, std::int64_t offset,
                                           const std::optional<Buffer>& save) const {
  return std::make_unique<CandidateReader>(*this, candidate, offset, save);
}

}  // namespace replay
