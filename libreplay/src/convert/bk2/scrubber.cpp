#include "convert/anonymize/scrubber.h"

#include <regex>

#include "convert/bk2/bk2.h"
#include "convert/bk2/members.h"
#include "convert/text_lines.h"
#include "core/json.h"
#include "core/text.h"

namespace replay::bk2 {
namespace {

class MovieScrubber final : public Scrubber {
 public:
  using Scrubber::Scrubber;

  void scrubHeader(Header& header) override {
    for (auto& [key, value] : header.metadata) {
      if (toLower(key).find("author") == std::string::npos) continue;
      aliases.addAuthors(value);
      value = aliases.replacedIn(value, Aliases::Match::WholeWords);
    }
  }

  bool scrubAttachment(Attachment& attachment) override {
    const auto isMember = [&](std::string_view stem) {
      return attachment.name.starts_with(std::string(filePrefix).append(stem));
    };
    if (isMember("Comments") || isMember("Subtitles") || isMember("Markers")) {
      if (!trimmed(withoutLineEnd(asText(attachment.data))).empty())
        noteRemoved("comments, subtitles and markers");
      attachment.data.clear();
    } else if (isMember("SyncSettings") &&
               JsonDocument().tryParse(asText(attachment.data)) != nullptr) {
      scrubSettings(attachment.data);
      return true;
    }
    return !attachment.name.starts_with("bk2/before") && Scrubber::scrubAttachment(attachment);
  }

 private:
  /// A handheld's firmware has its owner's name, a greeting and a birthday.
  void scrubSettings(Buffer& settings) {
    const auto change = [&](std::string_view key, const std::string& text) -> std::string {
      const std::string lower = toLower(key);
      const bool isName = lower.ends_with("username") || lower.ends_with("nickname");
      if (text.empty() || (!isName && !lower.ends_with("message"))) return text;
      noteRemoved("the name and the greeting in the console's settings, which a game may read");
      return isName ? "Anon" : "";
    };
    if (const auto changed = withStringsChanged(asText(settings), change))
      settings = toBuffer(asBytes(*changed));
    const std::string was(asText(settings));
    const std::regex birthday(R"re((Birthday(Month|Day)": {0,8})\d{1,2})re");
    const std::string now = std::regex_replace(was, birthday, "$011");  // The first group, and a 1.
    if (now != was) noteRemoved("the birthday in the console's settings, which a game may read");
    settings = toBuffer(asBytes(now));
    if (aliases.occursIn(asText(settings))) noteDoubt("the emulator's settings");
  }
};

}  // namespace

std::unique_ptr<Scrubber> createScrubber(AnonymizeReport& report) {
  return std::make_unique<MovieScrubber>(report);
}

}  // namespace replay::bk2
