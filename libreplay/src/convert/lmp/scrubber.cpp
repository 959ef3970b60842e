#include "convert/anonymize/scrubber.h"

#include <algorithm>
#include <array>

#include "convert/anonymize/text_shapes.h"
#include "convert/lmp/footer.h"

namespace replay::lmp {
namespace {

/// `-file "C:\Users\Ana\my maps\a.wad"` becomes `-file "a.wad"`.
std::string withoutFolders(std::string_view commandLine) {
  std::string result;
  std::size_t wordStart = 0;
  bool isInQuotes = false;
  for (const char letter : commandLine) {
    if (letter == '/' || letter == '\\') {
      result.resize(wordStart);
      continue;
    }
    result += letter;
    if (letter == '"') isInQuotes = !isInQuotes;
    if (letter == '"' || (letter == ' ' && !isInQuotes)) wordStart = result.size();
  }
  return result;
}

/// Whether each option names the game's files or sets its rules.
bool hasOnlyRules(std::string_view commandLine) {
  constexpr std::array<std::string_view, 11> rules = {
      "-iwad", "-file",     "-deh",         "-complevel",      "-emulate",    "-spechit",
      "-set",  "-solo-net", "-coop_spawns", "-chain_episodes", "-pistolstart"};
  while (!commandLine.empty()) {
    const std::string_view word = takeWord(commandLine);
    if (word.starts_with('-') && std::ranges::count(rules, word) == 0) return false;
  }
  return true;
}

/// A demo has no names and no chat. Only its footer can say who made it.
class DemoScrubber final : public Scrubber {
 public:
  using Scrubber::Scrubber;

  void scrubHeader(Header& /*header*/) override { vouchFor(Shape::Word, "", "config"); }

  Fate scrubAttachment(Attachment& attachment, const Metadata& /*metadata*/) override {
    const std::string_view name = baseNameOf(attachment);
    if (name != "lmp/footer")
      return name == "lmp/tail" || name == "lmp/lengths" ? Fate::Harmless : Fate::Unknown;
    // Some ports take their options from the command line, so that stays.
    Metadata details = describeFooter(attachment.data);
    noteRemoved("all of the footer but the port and its options");
    if (details.empty()) return Fate::Dropped;
    const std::string commandLine = withoutFolders(details["commandLine"]);
    attachment.data = footerOf(details["port"], commandLine);
    const bool isUsual =
        isTitle(details["port"]) && isTitle(commandLine) && hasOnlyRules(commandLine);
    return isUsual ? Fate::Harmless : Fate::Unknown;
  }
};

}  // namespace
}  // namespace replay::lmp

std::unique_ptr<replay::Scrubber> replay::lmpScrubber(AnonymizeReport& report) {
  return std::make_unique<lmp::DemoScrubber>(report);
}
