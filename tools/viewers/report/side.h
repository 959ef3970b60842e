#pragma once

#include "replay/playback.h"
#include "report/finding.h"

namespace replay::report {

/// A build of the game, running in a process of its own. The sides of a page share it, since a game
/// may be slow to start.
struct Build {
  ModelFactory factory;
  std::unique_ptr<Model> model;  ///< Null until it is needed, and after it has failed.
};

/// One run of a game, whose states and pictures the page shows.
struct Side {
  std::string label;
  RecordReader* replay = nullptr;  ///< It must be able to seek.
  /// Of these, the one that reproduces most of the replay is used. There may be none.
  std::vector<Build*> builds;
  PlaybackOptions playback;
  /// If true, it shows what was recorded, so the model counts only while it reproduces the hashes.
  /// If false, it shows what the model does now.
  bool showsRecording = true;
  /// Puts the program's flags into a message of the library, and takes its secrets out.
  std::function<std::string(const Message&)> asShown;
};

/// Plays the side, and writes its states and pictures in about `budget` bytes. Whatever the game
/// fails at becomes a note. Returns the note about its pictures, if there is one.
Message writeSide(JsonWriter& out, const Side& side, const Finding& finding, std::size_t budget);

}  // namespace replay::report
