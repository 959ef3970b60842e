#include "convert/anonymize/scrubber.h"

#include <utility>

#include "convert/fm2/fm2.h"
#include "convert/text_lines.h"

namespace replay::fm2 {
namespace {

class MovieScrubber final : public Scrubber {
 public:
  using Scrubber::Scrubber;

  void scrubHeader(Header& header) override {
    for (auto& [key, value] : std::exchange(header.metadata, {})) {
      std::string_view words = value;
      if (key.starts_with("comment") && takeWord(words) == "author") aliases.addAuthors(words);
      if (key.starts_with("comment") || key.starts_with("subtitle")) {
        noteRemoved("the author, comments and subtitles");
        continue;
      }
      if (key == "guid") value = "00000000-0000-0000-0000-000000000000";
      if (key == "romFilename") value.erase(0, value.find_last_of("/\\") + 1);
      // A savestate is compressed, and may hold the header of the movie that was playing.
      if (key == "savestate") noteDoubt("the savestate that it starts from");
      header.metadata.emplace(key, std::move(value));
    }
  }

  bool scrubAttachment(Attachment& attachment) override {
    // These hold whatever stood between and after the frames, such as an editor's notes.
    const bool isBesideFrames = attachment.name.starts_with("fm2/before") ||
                                attachment.name.starts_with("fm2/after") ||
                                attachment.name.starts_with("fm2/tail");
    if (isBesideFrames) noteRemoved("all in the log that is not a frame");
    return !isBesideFrames && Scrubber::scrubAttachment(attachment);
  }
};

}  // namespace

std::unique_ptr<Scrubber> createScrubber(AnonymizeReport& report) {
  return std::make_unique<MovieScrubber>(report);
}

}  // namespace replay::fm2
