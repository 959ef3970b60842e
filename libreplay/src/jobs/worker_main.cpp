#include "jobs/worker_main.h"

#include <cstdio>

#include "core/error_from.h"
#include "hosts/game_log.h"
#include "os/process.h"
#include "os/stacks.h"
#include "os/worker.h"

namespace replay {
namespace {

/// Does the items of one assignment, and replies to the pool.
class ItemServer {
 public:
  ItemServer(const Assignment& assignment, const TaskType& type,
             const std::vector<ModelFactory>& builtInModels, Heartbeat& heartbeat,
             os::Channel& channel)
      : isolatesItems_(assignment.isolatesItems),
        runner_(type.createRunner(assignment.task)),
        context_(assignment.job, builtInModels, heartbeat) {
    context_.note = [this](const Message& note) { notes_.push_back(note); };
    context_.reportProgress = [this, &channel] {
      channel.send(encodeMessage(
          WorkerReply{.result = {runner_->result()}, .notes = notes_, .isFinal = false}));
    };
    context_.lastOutput = [&channel] {
      using Lines = std::vector<std::string>;
      std::fflush(stdout);
      channel.send(encodeMessage(WorkerReply{.wantsOutput = true}));
      const std::optional<Buffer> answer = channel.receive();
      return answer ? decodeMessage<Lines>(*answer) : Lines();
    };
    loadPlugin();
    // The reports come second, so that they go on top of any handlers that the game installs.
    reports_.emplace();
    needsFreshProcess_ = isolatesItems_ && !runsInOwnProcess(assignment.job.model.name);
    canCopyProcess_ = needsFreshProcess_ && os::canCopyProcess();
  }

  /// A game that runs inside the worker gets a copy of it, or else uses the worker up.
  WorkerReply replyTo(const WorkItem& item) {
    if (canCopyProcess_ && !item.isOnly)
      return decodeMessage<WorkerReply>(os::runInCopy([&] { return encodeMessage(run(item)); }));
    WorkerReply reply = run(item);
    reply.isLast = needsFreshProcess_;
    return reply;
  }

 private:
  /// Loading runs the game's code, and so may end the process.
  void loadPlugin() {
    const std::string& name = context_.job.model.name;
    if (!isPluginPath(name)) return;
    context_.heartbeat.set(Heartbeat::Running | Heartbeat::Starting);
    // Each item meets the same error again, and reports it.
    errorFrom([&] { static_cast<void>(context_.models.named(name)); });
    context_.heartbeat.set(0);
  }

  WorkerReply run(const WorkItem& item) {
    const auto start = std::chrono::steady_clock::now();
    os::StackReports::moveToThisProcess();
    context_.heartbeat.process = os::ownProcessId();
    WorkerReply reply;
    if (const std::optional<Error> error = errorFrom([&] { runner_->run(context_, item); }))
      reply.result.error = {error->problem(), context_.heartbeat.tick()};
    reply.result.value = runner_->result();
    reply.notes = std::exchange(notes_, {});
    reply.startSeconds = context_.endItem(isolatesItems_);
    reply.result.seconds = secondsSince(start);
    return reply;
  }

  bool isolatesItems_;
  bool needsFreshProcess_ = false;
  bool canCopyProcess_ = false;
  std::unique_ptr<TaskRunner> runner_;
  WorkerContext context_;
  std::vector<Message> notes_;
  std::optional<os::StackReports> reports_;
};

}  // namespace

bool serveIfWorker(const std::vector<ModelFactory>& builtInModels,
                   std::span<const TaskType> tasks) {
  const std::optional<std::string> role = os::takeRole();
  if (!role) return false;
  std::optional<os::Parent> parent = os::becomeWorker(*role);
  if (!parent) return serveIfHost(*role, builtInModels);

  os::Channel& channel = parent->channel;
  const os::SharedMemory memory(sizeof(SharedState), std::move(parent->sharedMemory));
  SharedState& shared = *static_cast<SharedState*>(memory.start());
  Heartbeat& heartbeat = shared.heartbeats.at(parent->number);
  heartbeat.set(0);  // This shows the parent that main() has got this far.
  const std::optional<Buffer> first = channel.receive();
  if (!first) return true;
  const auto assignment = decodeMessage<Assignment>(*first);
  const auto type = std::ranges::find(tasks, assignment.taskName, &TaskType::name);
  if (type == tasks.end())
    throw Error(ErrorCode::Unsupported, "workers do not know the task " + assignment.taskName);
  ItemServer server(assignment, *type, builtInModels, heartbeat, channel);
  while (const std::optional<Buffer> message = channel.receive()) {
    if (message->empty()) break;
    for (std::optional item = decodeMessage<WorkItem>(*message); item;) {
      WorkerReply reply = server.replyTo(*item);
      std::fwrite(GameLog::restartLine.data(), 1, GameLog::restartLine.size(), stdout);
      std::fflush(stdout);
      // Where an item is only an index, the worker takes the next one itself, and never waits.
      if (item->item.empty() && !reply.isLast) reply.nextItem = shared.takeItem();
      channel.send(encodeMessage(reply));
      item = reply.nextItem ? std::optional(WorkItem{*reply.nextItem}) : std::nullopt;
    }
  }
  return true;
}

}  // namespace replay
