#include "jobs/worker_main.h"

#include <cstdio>

#include "jobs/messages.h"
#include "jobs/task_runner.h"
#include "os/spawn.h"
#include "os/worker.h"

namespace replay {
namespace {

/// How a game that runs inside the worker gets a process that has played nothing.
enum class Isolation { NotNeeded, Copy, NewWorker };

Isolation isolationFor(const Job& job) {
  if (!job.isolatesItems() || runsInOwnProcess(job.model.name)) return Isolation::NotNeeded;
  if (std::max(job.inputs.size(), job.segments.size()) == 1) return Isolation::NewWorker;
  return os::canCopyProcess() ? Isolation::Copy : Isolation::NewWorker;
}

WorkerReply replyTo(const JobItem& item, TaskRunner& runner, Isolation isolation) {
  if (isolation != Isolation::Copy)
    return {.result = runner.run(item), .isLast = isolation == Isolation::NewWorker};
  return decodeMessage<WorkerReply>(
      os::runInCopy([&] { return encodeMessage(WorkerReply{runner.run(item)}); }));
}

}  // namespace

bool serveIfWorker(const std::vector<ModelFactory>& builtInModels) {
  const std::optional<std::string> role = os::takeRole();
  if (!role) return false;
  std::optional<os::Parent> parent = os::becomeWorker(*role);
  if (!parent) return serveIfHost(*role, builtInModels);

  os::Channel& channel = parent->channel;
  const os::SharedMemory memory(sizeof(SharedState), std::move(parent->sharedMemory));
  SharedState& shared = *static_cast<SharedState*>(memory.start());
  shared.heartbeats.at(parent->number).set(0);  // Shows the parent that main() has got this far.
  const std::optional<Buffer> first = channel.receive();
  if (!first) return true;
  const auto job = decodeMessage<Job>(*first);
  TaskRunner runner(job, builtInModels, shared.heartbeats.at(parent->number),
                    [&](const JobResult& soFar) {
                      channel.send(encodeMessage(WorkerReply{soFar, false}));
                    });
  runner.loadPlugin();
  const Isolation isolation = isolationFor(job);
  while (const std::optional<Buffer> message = channel.receive()) {
    if (message->empty()) break;
    for (std::optional item = decodeMessage<JobItem>(*message); item;) {
      WorkerReply reply = replyTo(*item, runner, isolation);
      std::fflush(stdout);
      // Where an item is only an index, the worker takes the next one itself, and never waits.
      if (job.task != Task::Try && !item->saveUpTo && !reply.isLast)
        reply.nextItem = shared.takeItem();
      channel.send(encodeMessage(reply));
      item = reply.nextItem ? std::optional(JobItem{*reply.nextItem}) : std::nullopt;
    }
  }
  return true;
}

}  // namespace replay
