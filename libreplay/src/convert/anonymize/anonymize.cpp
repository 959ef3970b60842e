#include <algorithm>
#include <set>

#include "container/rollbacks.h"
#include "convert/anonymize/filters.h"
#include "convert/formats.h"
#include "edit/filter_reader.h"

namespace replay {
namespace {

/// The replay's sources, and then those that only its discarded plays have.
std::vector<std::string> allSourcesOf(RecordReader& reader) {
  std::set<std::string> others;
  while (const TickRecord* record = reader.next()) {
    try {
      forEachDiscarded(*record, [&](const DiscardedCommand& each) { others.insert(each.source); });
    } catch (const Error& error) {
      throw error.at(record->tick).in(reader.name());
    }
  }
  std::vector<std::string> sources(reader.sources().begin(), reader.sources().end());
  for (const std::string& name : sources) others.erase(name);
  sources.insert(sources.end(), others.begin(), others.end());
  return sources;
}

}  // namespace

std::unique_ptr<RecordReader> anonymize(RecordReader& reader, AnonymizeReport& report,
                                        const AnonymizeOptions& options) {
  report = {};
  auto shared = std::make_unique<Anonymizing>(Anonymizing{report, {options, report.unsettled}});
  for (const Format& format : allFormats()) {
    if (std::ranges::count(format.models, reader.header().model.name) > 0)
      shared->scrubber = format.scrubber(report);
  }
  std::vector<std::unique_ptr<RecordReader>> steps;
  RecordReader* input = &reader;
  if (!shared->scrubber) {
    // A player may be named in a command long before joining, so all names are needed first.
    if (!reader.canSeek()) input = steps.emplace_back(scratchCopyOf(reader)).get();
    shared->scrubber = scrubberForOwnGame(report, allSourcesOf(rewound(*input)));
    rewound(*input);
  }
  try {
    steps.push_back(withInputScrubbed(*input, *shared));
  } catch (const Error& error) {
    throw error.in(reader.name());
  }
  if (options.resimulate) steps.push_back(options.resimulate(*steps.back()));
  return withOutcomesScrubbed(std::move(steps), std::move(shared));
}

}  // namespace replay
