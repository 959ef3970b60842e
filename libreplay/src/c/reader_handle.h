#pragma once

#include "abi/field_codecs.h"
#include "abi/translation.h"
#include "container/hashes.h"
#include "copies.h"
#include "core/value_texts.h"
#include "replay_file.h"

namespace replay::c {

/// Owns what a replay_details points to.
struct DetailsForC {
  replay_details details{};
  Copies copies;
  std::vector<replay_rejection> rejections;
  std::vector<replay_marker> markers;
  std::vector<replay_entry> hashes;
  std::vector<replay_entry> attachments;
};

}  // namespace replay::c

struct replay_reader {
  explicit replay_reader(replay::c::ReplayFile from);

  replay::c::ReplayFile file;
  std::unique_ptr<replay::RecordReader> reader;
  std::optional<std::int64_t> countedTicks;

  replay_header header{};
  replay::InfoForC info;
  replay::c::Copies headerCopies;
  std::vector<replay_entry> metadata;
  std::vector<replay_entry> attachments;

  const replay::TickRecord* record = nullptr;  ///< The tick read last.
  replay::TickForC tick;
  std::optional<replay::c::DetailsForC> details;  ///< Of `record`, once they were asked for.
  replay::c::Copies saveCopy;
  std::string json;
  replay::ValueTexts textOf;
  replay::FieldCodecs codecs;
  replay::Buffer packedState;
  // The hashes that the caller has given since the last recorded one, and the latest one's tick.
  mutable replay::SpanHasher span;
  mutable std::optional<replay::Tick> spanEnd;
  bool isAtEnd = false;
  bool gaveKeyframe = false;
};
