#include "convert/anonymize/scrubber.h"

#include <utility>

namespace replay::fm2 {
namespace {

class MovieScrubber final : public Scrubber {
 public:
  using Scrubber::Scrubber;

  void scrubHeader(Header& header) override {
    vouchFor(Shape::Word, "metadata.",
             "version emuVersion rerecordCount palFlag NewPPU FDS fourscore microphone port0 port1 "
             "port2 binary length RAMInitOption RAMInitSeed guid romChecksum");
    vouchFor(Shape::Word, "model.", "content");
    // People name their own files. The checksum still tells which ROM it was.
    standIns["romFilename"] = "game";
    for (auto& [key, value] : std::exchange(header.metadata, {})) {
      std::string_view words = value;
      if (key.starts_with("comment") && takeWord(words) == "author") aliases.addAuthors(words);
      if (key.starts_with("comment") || key.starts_with("subtitle")) {
        noteRemoved("the author, comments and subtitles");
        continue;
      }
      if (key == "guid") value = "00000000-0000-0000-0000-000000000000";
      if (key == "romFilename") value.erase(0, value.find_last_of("/\\") + 1);
      header.metadata.emplace(key, std::move(value));
    }
  }

  Fate scrubAttachment(Attachment& attachment, const Metadata& metadata) override {
    if (attachment.name == "fm2/keys.spelling") {
      attachment.data = toBuffer(asBytes(layoutOfKeys(asText(attachment.data), metadata)));
      return Fate::Harmless;
    }
    if (!attachment.name.starts_with("fm2/")) return Fate::Unknown;
    // These hold whatever stood between, beside and after the frames, such as an editor's notes.
    noteRemoved("all in the log that is not a frame");
    return Fate::Dropped;
  }
};

}  // namespace
}  // namespace replay::fm2

std::unique_ptr<replay::Scrubber> replay::fm2Scrubber(AnonymizeReport& report) {
  return std::make_unique<fm2::MovieScrubber>(report);
}
