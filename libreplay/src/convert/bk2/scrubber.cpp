#include "convert/anonymize/scrubber.h"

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
      if (toLower(key).find("author") == std::string::npos || trimmed(value).empty()) continue;
      const std::string name(trimmed(value));
      aliases.add(name, aliases.numbered(1));
      value = aliases.of(name);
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
  /// A handheld's firmware has its owner's name and a greeting.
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
    if (aliases.occursIn(asText(settings))) noteDoubt("the emulator's settings");
  }
};

}  // namespace

std::unique_ptr<Scrubber> createScrubber(AnonymizeReport& report) {
  return std::make_unique<MovieScrubber>(report);
}

}  // namespace replay::bk2
