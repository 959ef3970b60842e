#pragma once

// Commands as a table for spreadsheets: a row a command, and a column a field.

#include "convert/format.h"

namespace replay {

Format csvFormat();

std::unique_ptr<RecordReader> readCsv(std::unique_ptr<BufferedInput> input,
                                      const ReadOptions& options);

}  // namespace replay
