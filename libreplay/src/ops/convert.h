#pragma once

// Converts many replays: each into a file of its own, or all into one table.

#include "ops/batch/batch.h"

namespace replay {

struct Conversion {
  enum class Status : std::uint8_t { Converted, Incomplete, Skipped, Planned, Failed };

  std::string input;
  std::string output;
  Status status = Status::Planned;
  /// Whether the input was cut off, and the types of the blocks that the output goes without.
  Ending losses;
};

std::string_view nameOf(Conversion::Status status);
void listMembers(Members& members, const Conversion& conversion);

struct ConvertRequest {
  std::string folder;       ///< Where planConversions() puts the outputs.
  bool keepsPaths = false;  ///< Below the folder, each output has its input's whole path.
  bool skipsExisting = false;
  bool isDryRun = false;
  std::string format;  ///< These three are as in WriteOptions.
  Compression compression = Compression::Fast;
  bool overwrite = false;

  [[nodiscard]] Conversion plan(std::string input, std::string output) const;
  /// Does a conversion that is planned, unless this is a dry run. Throws Error.
  void convert(RecordReader& reader, Conversion& conversion, const OnNote& note) const;
};

/// Names an output for each file. Throws Error (BadInput) if two would have the same, or if one
/// would replace an input.
std::vector<Conversion> planConversions(std::vector<InputFile> files,
                                        const ConvertRequest& request);

struct ConvertTask {
  using Result = Conversion;
  static constexpr bool isolatesItems = false;  ///< It plays no game.

  ConvertRequest request;
  std::vector<Conversion> planned;  ///< One for each of the job's inputs.

  void run(WorkerContext& worker, std::size_t index, Result& result) const;
};

void convertReplays(const Batch& batch, const ConvertTask& task,
                    const BatchListener<Conversion>& listener);

/// Converts `files` into the CSV file at `path`, with a column that says which file each row is
/// from. A replay that cannot be read has no rows.
void convertToOneTable(const std::vector<InputFile>& files,
                       const std::function<std::unique_ptr<RecordReader>(const std::string&)>& open,
                       const std::string& path, bool overwrite, const OnNote& note,
                       const BatchListener<Conversion>& listener);

}  // namespace replay
