#include "jobs/job.h"

#include "convert/formats.h"
#include "os/file.h"

namespace replay {

CheckResult JobResult::outcome() const {
  if (!error) return check;
  CheckResult failure = resultOf(error->asError(), error->tick);
  if (!isFailure(failure.verdict)) throw error->asError();
  return failure;
}

std::unique_ptr<RecordReader> openInput(const Job& job, std::size_t index,
                                        const ModelFinder& models,
                                        const std::function<void(const std::string&)>& note) {
  const JobInput& input = job.inputs.at(index);
  if (!input.problem.empty()) throw Error(ErrorCode::Io, input.problem);
  const ReadOptions options{job.inputFormat, job.commandSchema,
                            [&models](std::string_view name) { return models.builtInInfo(name); },
                            note};
  if (input.copy.empty()) return openReplay(input.name, options);
  return openReplay(os::SharedFile::read(input.copy, input.name), options);
}

}  // namespace replay
