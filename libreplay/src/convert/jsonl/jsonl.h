#pragma once

// The text form, as docs/text-form.md describes it.

#include "convert/format.h"

namespace replay {

Format jsonlFormat();

std::unique_ptr<RecordReader> readText(std::unique_ptr<BufferedInput> input,
                                       const ReadOptions& options);

}  // namespace replay
