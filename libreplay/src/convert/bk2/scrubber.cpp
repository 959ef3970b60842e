#include "convert/anonymize/scrubber.h"

#include <regex>

#include "convert/anonymize/text_shapes.h"
#include "convert/bk2/members.h"
#include "core/json.h"
#include "core/text.h"

namespace replay::bk2 {
namespace {

/// Whether `text` has nothing but the lines that open and close every log.
bool hasOnlyLabels(std::string_view text) {
  for (text = withoutByteOrderMark(text); !text.empty();) {
    const std::string_view line = trimmed(withoutLineEnd(takeLine(text)));
    if (!line.empty() && line != "[Input]" && line != "LogKey:" && line != "[/Input]") return false;
  }
  return true;
}

class MovieScrubber final : public Scrubber {
 public:
  using Scrubber::Scrubber;

  void scrubHeader(Header& header) override {
    vouchFor(Shape::Word, "metadata.",
             "rerecordCount Platform SHA1 SHA256 MD5 PAL CycleCount ClockRate VBlankCount "
             "VsyncAttoseconds StartsFromSaveRam StartsFromSavestate IsCGBMode IsDSi IsDSiWare "
             "IsSGMode IsGGMode IsSegaCDMode Is32X IsSTV IsVS IsDD IsJaguarCD");
    vouchFor(Shape::Title, "metadata.",
             "MovieVersion emuVersion OriginalEmuVersion Core BoardName");
    // BizHawk takes the file's name for a ROM that it does not know.
    standIns["GameName"] = "game";
    vouchFor(Shape::Title, "config.", "logKey");
    for (auto& [key, value] : header.metadata) {
      if (key == "Author") vouchFor(Shape::Title, "metadata.", key);
      if (toLower(key).find("author") != std::string::npos) value = aliases.addAuthors(value);
      if (key.find("_Firmware_") != std::string::npos && isVersionOrChecksum(value))
        vouchFor(Shape::Word, "metadata.", key);
    }
  }

  Fate scrubAttachment(Attachment& attachment, const Metadata& metadata) override {
    const std::string_view name = baseNameOf(attachment);
    const std::string_view text = asText(attachment.data);
    if (attachment.name.starts_with(filePrefix)) return scrubMember(attachment);
    if (name == "bk2/before.spelling" || name == "bk2/tail") return Fate::Dropped;
    if (name == "bk2/after.spelling") return hasOnlyLabels(text) ? Fate::Harmless : Fate::Dropped;
    if (name == "bk2/start.spelling") return harmlessIf(hasOnlyLabels(text));
    if (name == "bk2/line.spelling" || name == "bk2/misfit")
      return harmlessIf(trimmed(withoutLineEnd(text)).ends_with('|') && !aliases.occursIn(text));
    if (name == "bk2/keys.spelling") {
      attachment.data = toBuffer(asBytes(layoutOfKeys(text, metadata)));
      return Fate::Harmless;
    }
    return harmlessIf(name == "bk2/header-member.spelling" || name == "bk2/log-member.spelling" ||
                      name == "bk2/checksum.spelling" || name == "bk2/frames.spelling");
  }

 private:
  static Fate harmlessIf(bool isKnown) { return isKnown ? Fate::Harmless : Fate::Unknown; }

  Fate scrubMember(Attachment& attachment) {
    const std::string member = attachment.name.substr(filePrefix.size());
    const std::string stem = member.substr(0, member.rfind('.'));
    const std::string_view text = asText(attachment.data);
    if (stem == "Comments" || stem == "Subtitles" || stem == "Markers") {
      if (!trimmed(withoutLineEnd(text)).empty()) noteRemoved("comments, subtitles and markers");
      attachment.data.clear();
      return Fate::Harmless;
    }
    if (stem == "SyncSettings" && JsonDocument().tryParse(text) != nullptr)
      return scrubSettings(attachment.data);
    const bool isUsual = stem == "BizVersion" || stem == "BizState 1" || stem == "SyncSettings";
    return harmlessIf(isUsual && isVersionOrChecksum(text));
  }

  /// A handheld's firmware has its owner's name, a greeting and a birthday.
  Fate scrubSettings(Buffer& settings) {
    bool hasFreeText = false;
    const auto change = [&](std::string_view key, const std::string& text) -> std::string {
      const std::string lower = toLower(key);
      const bool isName = lower.ends_with("username") || lower.ends_with("nickname");
      if (text.empty()) return text;
      if (isName || lower.ends_with("message")) {
        noteRemoved("the name and the greeting in the console's settings, which a game may read");
        return isName ? "Anon" : "";
      }
      // The other settings are the names of types and of choices, and the clock's start.
      const bool isChoice = isIdentifier(text) && !lower.ends_with("name");
      hasFreeText = hasFreeText || !(key == "$type" || key.ends_with("InitialTime") || isChoice);
      return text;
    };
    if (const auto changed = withStringsChanged(asText(settings), change))
      settings = toBuffer(asBytes(*changed));
    const std::string was(asText(settings));
    const std::regex birthday(R"re((Birthday(Month|Day)": {0,8})\d{1,2})re");
    const std::string now = std::regex_replace(was, birthday, "$011");  // The first group, and a 1.
    if (now != was) noteRemoved("the birthday in the console's settings, which a game may read");
    settings = toBuffer(asBytes(now));
    return harmlessIf(!hasFreeText && !aliases.occursIn(now));
  }
};

}  // namespace
}  // namespace replay::bk2

std::unique_ptr<replay::Scrubber> replay::bk2Scrubber(AnonymizeReport& report) {
  return std::make_unique<bk2::MovieScrubber>(report);
}
