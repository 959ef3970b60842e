#include "jobs/job.h"

#include "convert/formats.h"

namespace replay {

CheckResult JobError::asFailure() const {
  CheckResult failure = resultOf(asError(), tick);
  if (!isFailure(failure.verdict)) throw asError();
  return failure;
}

std::unique_ptr<RecordReader> openInput(const Job& job, std::size_t index,
                                        const ModelFinder& models, const OnNote& note) {
  const JobInput& input = job.inputs.at(index);
  if (!input.problem.empty()) throw Error(ErrorCode::Io, input.problem);
  const ReadOptions options{job.inputFormat, job.commandSchema,
                            [&models](std::string_view name) { return models.builtInInfo(name); },
                            note, job.maxExpansion};
  if (input.copy.empty()) return openReplay(input.name, options);
  return openReplay(os::SharedFile::read(input.copy, input.name), options);
}

JobInput shareReplay(RecordReader& reader, const std::string& path) {
  Writer writer(os::SharedFile::write(path), reader.header());
  copy(reader, writer);
  return {reader.name(), path};
}

}  // namespace replay
