#include "ops/batch/batch.h"

#include <cmath>

#include "os/paths.h"
#include "suite/revision.h"

namespace replay {
namespace {

std::chrono::milliseconds inMilliseconds(double seconds) {
  return std::chrono::milliseconds(static_cast<std::int64_t>(std::ceil(seconds * 1000)));
}

/// The request's job, with the suite's settings where it has none of its own.
Job jobWithSuite(const BatchRequest& request, const std::optional<Suite>& suite) {
  Job job = request.job;
  if (!suite) return job;
  const SuiteFile& file = suite->file();
  ModelChoice& model = job.model;
  if (model.name.empty() && !file.model.empty()) model.name = modelIn(file.folder, file.model);
  const bool takesContent =
      request.isAsRecorded || runsInOwnProcess(model.name) || isPluginPath(model.name);
  if (model.content.empty() && !file.content.empty() && takesContent)
    model.content = os::joinPath(file.folder, file.content);
  if (file.timeout && !request.keepsTimeout) model.timeout = inMilliseconds(*file.timeout);
  if (file.startTimeout && !model.startTimeout)
    model.startTimeout = inMilliseconds(*file.startTimeout);
  job.reusesProcess = job.reusesProcess || file.reusesProcess;
  return job;
}

bool isBuiltIn(const BatchRequest& request, const std::string& name) {
  return std::ranges::count(request.builtInModels, name, &ModelFactory::name) > 0;
}

/// Throws if there is no such model. A plug-in that is there is left for the workers to load.
void requireChosenModel(const BatchRequest& request, const Batch& batch) try {
  const std::string& name = batch.job.model.name;
  if (name.empty()) return;
  const ModelFactory factory = batch.models.named(name);
  if (isPluginPath(name) && !isBuiltIn(request, name) && !os::exists(name)) factory.create();
} catch (const Error& error) {
  throw request.job.model.name.empty() ? error.at(batch.suite->file().modelPlace) : error;
}

using BuildTime = decltype(RevisionRequest::mostBuildTime);

/// The name of the model at git:REV. It is built if need be.
std::string buildRevision(const BatchRequest& request, const Batch& batch, const std::string& name,
                          BuildTime mostBuildTime) {
  RevisionRequest wanted{.revision = name.substr(revisionPrefix.size()),
                         .model = request.job.model.name,
                         .timeouts = batch.job.model,
                         .note = batch.workers.note,
                         .shouldStop = request.shouldStop,
                         .mostBuildTime = mostBuildTime};
  if (batch.suite) {
    const SuiteFile& file = batch.suite->file();
    if (wanted.model.empty() && !file.model.empty()) {
      wanted.model = file.model;
      wanted.modelFolder = file.folder;
    }
    wanted.build = file.build;
    wanted.buildFolder = file.folder;
  }
  if (wanted.model.empty()) wanted.model = batch.models.chosenOrDefault().name;
  wanted.isBuiltIn = isBuiltIn(request, wanted.model);
  try {
    return modelAtRevision(wanted);
  } catch (const Error& error) {
    if (batch.suite || !SuiteFile::find()) throw;
    throw error.followedBy(Message("; to take the model and its build from replay.toml, add ") +
                           Remedy::Suite + " " + *SuiteFile::find());
  }
}

/// The model that `name` stands for, which may be git:REV or empty. Throws if there is none.
std::string findOtherBuild(const BatchRequest& request, const Batch& batch, std::string name,
                           BuildTime mostBuildTime = {}) {
  if (name.starts_with(revisionPrefix)) name = buildRevision(request, batch, name, mostBuildTime);
  if (isPluginPath(name) && !isBuiltIn(request, name)) {
    batch.models.inNewProcess(name).create();
  } else if (!name.empty()) {
    const auto error = errorFrom([&] { static_cast<void>(batch.models.named(name)); });
    if (error) throw error->followedBy("; a revision is git:REV");
  }
  return name;
}

/// A build that the suite names, as it has to be named from the current folder.
std::string buildNamedIn(const SuiteFile& file, const std::string& name) {
  return name.starts_with(revisionPrefix) ? name : modelIn(file.folder, name);
}

/// An input that can be read only once is copied, so that any worker can read it, and more than
/// once.
JobInput inputFor(const std::string& path, const BatchRequest& request,
                  std::deque<os::SharedFile>& copies) {
  const auto createCopy = [&] { return os::SharedFile::write(copies.emplace_back().path()); };
  JobInput input{path};
  const std::optional<Error> error = errorFrom([&] {
    if (path == "-" || (!os::isRegularFile(path) && os::exists(path) && !os::isFolder(path))) {
      const auto pipe = path == "-" ? os::standardInput() : os::openInput(path);
      os::copyBytes(*pipe, *createCopy());
      input = {pipe->name(), copies.back().path()};
    } else if (request.copyIfLive && request.copyIfLive(path, createCopy)) {
      input.copy = copies.back().path();
    }
  });
  if (error) input.problem = error->message();
  return input;
}

/// A batch may run several pools, each of which would give the same advice.
OnNote sayingOnce(Remedy remedy, const OnNote& note) {
  if (!note) return note;
  return [remedy, note, wasSaid = std::make_shared<bool>()](const Message& message) {
    const bool mentions =
        std::ranges::count(message.remedies, remedy, &Message::Mention::remedy) > 0;
    if (!mentions || !std::exchange(*wasSaid, true)) note(message);
  };
}

}  // namespace

Batch::Batch(const BatchRequest& request, ReplaySelection selection)
    : ReplaySelection(std::move(selection)),
      job(jobWithSuite(request, suite)),
      workers(request.workers),
      models(request.builtInModels, job.model, job.playback.forceModel),
      request_(request) {
  models.shouldStop = request.shouldStop;
  workers.note = sayingOnce(Remedy::ReuseProcess, workers.note);
  if (!request.isAsRecorded) requireChosenModel(request, *this);
  job.otherBuild = findOtherBuild(request, *this, job.otherBuild);
  std::map<std::string, JobInput> copied;
  for (const InputFile& file : files) {
    JobInput& input = job.inputs.emplace_back(
        copied.contains(file.path) ? copied[file.path] : inputFor(file.path, request, copies));
    if (!input.copy.empty()) copied[file.path] = input;
    if (suite) input.expectations = suite->entryOf(file.path).expectations;
  }
}

std::string Batch::baselineModel() const {
  const SuiteFile& file = suite.value().file();
  // Nobody has asked for this build, so it must not hold a run up for ever.
  constexpr std::chrono::minutes mostBuildTime(30);
  return findOtherBuild(request_, *this, buildNamedIn(file, file.baseline), mostBuildTime);
}

std::string Batch::modelFor(const std::string& version) const {
  if (!hasBuildOf(version)) {
    requireChosenModel(request_, *this);
    return job.model.name;
  }
  // The version comes from a stranger's file. It is only ever a key, and no part of a model's name.
  const SuiteFile& file = suite.value().file();
  const SuiteFile::NamedBuild& build = file.builds.at(version);
  BatchRequest request = request_;
  // A revision has the suite's model, whichever is to play the other versions.
  if (!file.model.empty()) request.job.model.name.clear();
  try {
    return findOtherBuild(request, *this, buildNamedIn(file, build.model));
  } catch (const Error& error) {
    throw error.at(build.place);
  }
}

void Batch::useRecordedBuild() {
  const std::string version = openInput(job, 0, models)->header().model.version;
  job.model.name = modelFor(version);
  models = ModelFinder(request_.builtInModels, job.model, job.playback.forceModel);
  models.shouldStop = request_.shouldStop;
  if (!hasBuildOf(version) && workers.note)
    workers.note("[builds] has no version \"" + version + "\", so the usual model plays it");
}

void inSlices(Job job, const std::function<bool(const Job& slice, std::size_t first)>& run) {
  constexpr std::size_t most = 1000;
  const std::vector<JobInput> inputs = std::move(job.inputs);
  for (std::size_t first = 0; first < inputs.size(); first += most) {
    const auto slice = std::span(inputs).subspan(first, std::min(most, inputs.size() - first));
    job.inputs.assign(slice.begin(), slice.end());
    if (!run(job, first)) return;
  }
}

}  // namespace replay
