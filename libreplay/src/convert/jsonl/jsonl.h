#pragma once

#include "convert/format.h"

namespace replay {

std::unique_ptr<RecordReader> readText(std::unique_ptr<BufferedInput> input,
                                       const ReadOptions& options);

}  // namespace replay
