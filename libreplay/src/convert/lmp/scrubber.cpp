#include "convert/anonymize/scrubber.h"

#include "convert/lmp/footer.h"
#include "convert/lmp/lmp.h"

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

/// A demo has no names and no chat. Only its footer can say who made it.
class DemoScrubber final : public Scrubber {
 public:
  using Scrubber::Scrubber;

  void scrubHeader(Header& /*header*/) override {}

  bool scrubAttachment(Attachment& attachment) override {
    if (attachment.name == "lmp/keyframe") noteDoubt("the key frame that it starts from");
    if (attachment.name != "lmp/footer")
      return attachment.name.starts_with("lmp/") || Scrubber::scrubAttachment(attachment);
    // Some ports take their options from the command line, so that stays.
    Metadata details = describeFooter(attachment.data);
    noteRemoved("all of the footer but the port and its options");
    if (details.empty()) return false;
    attachment.data = footerOf(details["port"], withoutFolders(details["commandLine"]));
    return true;
  }
};

}  // namespace

std::unique_ptr<Scrubber> createScrubber(AnonymizeReport& report) {
  return std::make_unique<DemoScrubber>(report);
}

}  // namespace replay::lmp
