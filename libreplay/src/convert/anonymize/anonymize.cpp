#include <algorithm>

#include "convert/anonymize/filters.h"
#include "convert/formats.h"
#include "edit/filter_reader.h"

namespace replay {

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
    skipToEnding(*input);
    shared->scrubber = scrubberForOwnGame(report, input->sources());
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
