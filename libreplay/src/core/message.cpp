#include "replay/message.h"

#include <ostream>

#include "core/remedy_table.h"

namespace replay {
namespace {

constexpr RemedyTable libraryWords = {
    {Remedy::Overwrite, "allow overwriting"},
    {Remedy::UseRecordedModel, "play it on that model"},
    {Remedy::NameModel, "say which model plays it"},
    {Remedy::ForceModel, "set forceModel"},
    {Remedy::NameLibretroCore, "name it as the model libretro:"},
    {Remedy::AddContent, "name the ROM as the model's content"},
    {Remedy::SetContent, "set the model's content to"},
    {Remedy::RaiseTimeout, "raise the model's timeout"},
    {Remedy::RaiseStartTimeout, "raise the model's time to start"},
    {Remedy::RaiseBudget, "raise the search's budget"},
    {Remedy::RaiseMaxExpansion, "raise the reader's maxExpansion"},
    {Remedy::ReuseProcess, "let one process play many replays"},
    {Remedy::AcceptRejections, "set acceptRejections"},
    {Remedy::AcceptDivergence, "set acceptDivergence"},
    {Remedy::AllowLoss, "set allowLoss"},
    {Remedy::WriteCopy, "write the result to another file"},
    {Remedy::CutByTicks, "cut it by tick numbers"},
    {Remedy::SetTicks, "say how many ticks to play"},
    {Remedy::CopyEarlier, "set copiesEarlier"},
    {Remedy::RecordWithoutAi, "ask for none, and give it commands with a script"},
    {Remedy::PlayWithoutAi, "ask for none, and play it yourself"},
    {Remedy::PlayAsScript, "use it as the script of a new recording"},
    {Remedy::AddImportFolder, "add the folder that it is below to the import folders"},
    {Remedy::SetUp, "the seed, the config and the workers"},
    {Remedy::AiCount, "the number of AIs"},
    {Remedy::AiStyle, "the style"},
    {Remedy::Peer, "the peer"},
    {Remedy::KeepLast, "keepLastTicks"},
    {Remedy::History, "history"},
    {Remedy::KeepPaths, "set keepsPaths"},
    {Remedy::NameOtherBuild, "name the build that recorded it as the other build"},
    {Remedy::NameField, "name a field"},
    {Remedy::NameTick, "name a tick"},
    {Remedy::TestTimeout, "the test's time limit"},
    {Remedy::OtherBuild, "the build that it is compared with"},
    {Remedy::OtherBuildSetting, "Job::otherBuild"},
    {Remedy::Suite, "SuiteChoice::path"},
    {Remedy::NoSuite, "SuiteChoice::isLeftOut"},
    {Remedy::Mapping, "the mapping of names"},
    {Remedy::InputFormat, "ReadOptions::format"},
    {Remedy::OutputFormat, "WriteOptions::format"},
    {Remedy::CommandSchema, "ReadOptions::commandSchema"},
    {Remedy::JsonResults, "a verification's JSON results"},
    {Remedy::AsPlayed, "the as-played mode of playback"},
    {Remedy::Mispredict, "the mispredict mode of playback"},
};

constexpr std::string_view afterFile = ": ";

}  // namespace

Message::Message(Remedy remedy)
    : text(libraryWords[remedy]), remedies{{remedy, 0, static_cast<std::uint32_t>(text.size())}} {}

Message& Message::operator+=(const Message& more) {
  for (Mention mention : std::vector(more.remedies)) {
    mention.start += static_cast<std::uint32_t>(text.size());
    remedies.push_back(mention);
  }
  text += more.text;
  return *this;
}

Message Message::about(const std::string& name) const {
  if (name.empty() || name == file) return *this;
  Message named = Message(name) + afterFile + *this;
  named.file = name;
  return named;
}

Message Message::withoutFile() const {
  if (file.empty()) return *this;
  const auto cut = static_cast<std::uint32_t>(file.size() + afterFile.size());
  Message rest = text.substr(cut);
  for (const auto& [remedy, start, size] : remedies)
    rest.remedies.push_back({remedy, start - cut, size});
  return rest;
}

Message Message::reworded(Wording wording) const {
  Message result;
  std::size_t done = 0;
  for (const auto& [remedy, start, size] : remedies) {
    std::string_view words = wording(remedy);
    if (words.empty()) words = std::string_view(text).substr(start, size);
    result.text.append(text, done, start - done);
    result.remedies.push_back({remedy, static_cast<std::uint32_t>(result.text.size()),
                               static_cast<std::uint32_t>(words.size())});
    result.text += words;
    done = start + size;
  }
  result.text.append(text, done);
  result.file = file;
  return result;
}

std::ostream& operator<<(std::ostream& out, const Message& message) { return out << message.text; }

}  // namespace replay
