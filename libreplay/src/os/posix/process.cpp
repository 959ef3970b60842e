#include "os/process.h"

#include <fmt/format.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>

#include "os/own_process.h"
#include "os/paths.h"
#include "os/posix/files.h"
#include "os/posix/signals.h"
#include "os/stacks.h"

namespace replay::os {
namespace {

/// A main() may change its folder before it calls us, and has to find the same one each time.
const std::unique_ptr<char, void (*)(void*)> folderAtStart(::getcwd(nullptr, 0), std::free);

std::vector<std::string> ownCommandLine() {
  std::istringstream all(readFile("/proc/self/cmdline"));
  std::vector<std::string> words;
  for (std::string word; std::getline(all, word, '\0');) words.push_back(word);
  return words;
}

std::vector<std::string> wordsOf(const Launch& launch) {
  if (launch.shellCommand) return {"/bin/sh", "-c", *launch.shellCommand};
  return launch.role.empty() ? launch.words : ownCommandLine();
}

std::vector<std::string> environmentOf(const Launch& launch) {
  auto added = launch.environment;
  if (!launch.role.empty()) added.emplace_back(roleVariable, launch.role);
  std::vector<std::string> settings;
  for (char** setting = environ; *setting != nullptr; ++setting) settings.emplace_back(*setting);
  for (const auto& [name, value] : added) {
    const std::string start = name + "=";
    std::erase_if(settings, [&](const std::string& each) { return each.starts_with(start); });
    settings.push_back(start + value);
  }
  return settings;
}

std::vector<char*> pointersTo(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

/// A worker stays in our process group. Any other program joins `group`, or leads a new one for 0.
pid_t spawn(const Launch& launch, const SpawnOptions& options, pid_t group) {
  std::vector<std::string> words = wordsOf(launch);
  std::vector<std::string> environment = environmentOf(launch);
  const bool hasRole = !launch.role.empty();
  const std::string path = hasRole || words.front() == ownProgram ? ownPath() : words.front();
  // An old C library would close a descriptor that is duplicated onto itself, so use copies.
  std::vector<Descriptor> copies;
  copies.reserve(options.inherited.size());
  for (const Descriptor* each : options.inherited) copies.push_back(duplicate(*each, path));

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (std::size_t index = 0; index < copies.size(); ++index) {
    ::posix_spawn_file_actions_adddup2(&actions, copies[index].number(),
                                       options.inherited[index]->number());
  }
  for (int number = 0; const Descriptor* each : {options.input, options.output, options.errors}) {
    if (each != nullptr) ::posix_spawn_file_actions_adddup2(&actions, each->number(), number);
    ++number;
  }
  // Only the archives' program is built for an older C library, and it never changes its folder.
#if !defined(__GLIBC__) || __GLIBC_MINOR__ >= 29
  if (hasRole && folderAtStart)
    ::posix_spawn_file_actions_addchdir_np(&actions, folderAtStart.get());
#endif
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  // A worker starts with Ctrl-C blocked, until becomeWorker() has a handler for it.
  const sigset_t blocked = interruptSet();
  ::posix_spawnattr_setsigmask(&attributes, &blocked);
  ::posix_spawnattr_setpgroup(&attributes, group);
  ::posix_spawnattr_setflags(&attributes,
                             options.isWorker ? POSIX_SPAWN_SETSIGMASK : POSIX_SPAWN_SETPGROUP);
  pid_t id = 0;
  const int error = ::posix_spawn(&id, path.c_str(), &actions, &attributes,
                                  pointersTo(words).data(), pointersTo(environment).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail(path, "run it", {error, std::generic_category()});
  return id;
}

/// A process that ends meanwhile counts as nothing.
std::uint64_t pagesOfTree(pid_t process) {
  const std::string folder = fmt::format("/proc/{}", process);
  std::uint64_t mapped = 0;
  std::uint64_t resident = 0;
  std::uint64_t ofFiles = 0;
  std::ifstream(folder + "/statm") >> mapped >> resident >> ofFiles;
  std::uint64_t pages = resident - std::min(resident, ofFiles);
  for (const std::string& thread : namesIn(folder + "/task")) {
    std::ifstream children(fmt::format("{}/task/{}/children", folder, thread));
    for (pid_t child = 0; children >> child;) pages += pagesOfTree(child);
  }
  return pages;
}

}  // namespace

/// Kills and reaps a process that has not been reaped.
struct Child {
  Child() = default;
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { stop(); }

  void stop() {
    if (id == 0 || isReaped) return;
    ::kill(leadsGroup ? -id : id, SIGKILL);
    uninterrupted([&] { return ::waitpid(id, &status, 0); });
    isReaped = true;
  }

  pid_t id = 0;
  bool leadsGroup = false;
  bool isReaped = false;
  int status = 0;
};

struct Process::Handles {
  Descriptor lifeline;
  Child program;
  Child guard;
};

Process::Process(const Launch& launch, const SpawnOptions& options)
    : handles_(std::make_unique<Handles>()) {
  if (!options.isWorker) {
    // If this process is killed, it cannot clean up. So a guard process waits for the pipe from us
    // to close, and then kills the whole group.
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) failWithErrno("a pipe", "create it");
    const Descriptor guardsEnd(ends[0]);
    handles_->lifeline = Descriptor(ends[1]);
    const Descriptor null = openNullDevice();
    handles_->guard.leadsGroup = true;
    handles_->guard.id =
        spawn({.shellCommand = "trap '' HUP INT TERM; read -r line; kill -s KILL 0"},
              {&guardsEnd, &null, &null}, 0);
  }
  handles_->program.id = spawn(launch, options, handles_->guard.id);
}

Process::~Process() = default;

bool Process::hasEnded() {
  Child& program = handles_->program;
  program.isReaped = program.isReaped || ::waitpid(program.id, &program.status, WNOHANG) != 0;
  return program.isReaped;
}

void Process::askForStack() {
  if (!handles_->guard.isReaped) os::askForStack(-handles_->guard.id);
}

std::uint64_t Process::memoryInUse() const {
  return pagesOfTree(handles_->program.id) * ::sysconf(_SC_PAGESIZE);
}

void Process::stop() {
  handles_->guard.stop();
  handles_->program.stop();
}

std::int64_t Process::exitStatus() const {
  const int status = handles_->program.status;
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

ProcessEnd Process::howItEnded() const {
  const int status = handles_->program.status;
  if (!WIFSIGNALED(status)) {
    constexpr int afterFailedExec = 127;
    return {ProcessEnd::Kind::Exited, fmt::format("exited with status {}", exitStatus()),
            exitStatus() == afterFailedExec};
  }
  const int signal = WTERMSIG(status);
  const std::string name(nameOfSignal(signal));
  return {ProcessEnd::Kind::Killed,
          fmt::format("was killed by signal {}{} ({})", signal, name.empty() ? "" : ", " + name,
                      ::strsignal(signal))};
}

std::int64_t ownProcessId() {
  // A recorder asks in every tick, and the system call would be a twentieth of its work.
  static pid_t own = (::pthread_atfork(nullptr, nullptr, [] { own = ::getpid(); }), ::getpid());
  return own;
}

}  // namespace replay::os
