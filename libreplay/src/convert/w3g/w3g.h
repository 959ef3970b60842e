#pragma once

#include "convert/format.h"

namespace replay {

/// Warcraft III replays.
Format w3gFormat();

namespace w3g {

std::unique_ptr<RecordReader> importGame(std::unique_ptr<BufferedInput> input,
                                         const ReadOptions& options);
std::unique_ptr<RecordWriter> exportGame(std::unique_ptr<Output> output, const Header& header,
                                         const WriteOptions& options);
std::unique_ptr<Scrubber> createScrubber(AnonymizeReport& report);

}  // namespace w3g
}  // namespace replay
