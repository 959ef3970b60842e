#pragma once

// Anonymising has two steps, so that the game can be played again between them.

#include "convert/anonymize/places.h"
#include "convert/anonymize/scrubber.h"

namespace replay {

/// What the two steps share.
struct Anonymizing {
  AnonymizeReport& report;
  Places places;
  std::unique_ptr<Scrubber> scrubber;
};

/// Scrubs what people and their machines put in: the header, the sources, the commands, the
/// attachments and the markers that they added. What the game produced is passed on unread, up to
/// the first tick at which the game's input changes. The result borrows both arguments.
std::unique_ptr<RecordReader> withInputScrubbed(RecordReader& reader, Anonymizing& shared);

/// Scrubs what the game produced: keyframes, history, the reasons for rejections, its markers and
/// the names of its channels. The result owns `shared` and `steps`, and reads the last of those.
std::unique_ptr<RecordReader> withOutcomesScrubbed(std::vector<std::unique_ptr<RecordReader>> steps,
                                                   std::unique_ptr<Anonymizing> shared);

/// How to read a save, which need not be in the schema of the state. Raw if nothing accounts for
/// all of its bytes.
Schema schemaOfSave(Bytes save, const Schema& stateSchema);

}  // namespace replay
