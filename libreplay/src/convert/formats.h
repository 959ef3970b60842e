#pragma once

// The list of formats. replay/convert.h opens and creates replays through it.

#include "convert/format.h"
#include "replay/error.h"

namespace replay {

std::span<const Format> allFormats();
/// Finds a format by its name or a variant's. Throws Error (BadInput), suggesting the nearest name.
const Format& formatNamed(std::string_view name);
/// Finds a format by the suffix of `path`, ignoring case. Returns null if none matches.
const Format* formatOfPath(const std::string& path);
/// The format that openReplay() would read the file in. `given` is ReadOptions::format.
const Format& formatOfFile(const std::string& path, const std::string& given);
/// Whether `path` ends in the projectSuffix of `format`, ignoring case.
bool isProjectOf(const Format& format, const std::string& path);

/// Facts for a summary that only a game's own format can find, such as a demo's command line. They
/// come from attachments, so a converted replay has them too.
std::map<std::string, std::string> detailsOf(const Ending& ending);

std::unique_ptr<RecordReader> openReplay(std::unique_ptr<Input> input, const ReadOptions& options);
/// Copies `reader`, which is at its start, to a new file. Throws as createReplay() does.
void writeReplay(RecordReader& reader, const std::string& path, WriteOptions options);

}  // namespace replay
