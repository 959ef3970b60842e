#include "os/process.h"

#include <fmt/format.h>

#include <array>

#include "os/file_calls.h"
#include "os/own_process.h"
#include "os/shell.h"
#include "os/windows/network_folders.h"
#include "os/windows/system.h"

namespace replay::os {
namespace {

std::string currentFolder() {
  return narrow(
      filledText([](wchar_t* text, DWORD size) { return ::GetCurrentDirectoryW(size, text); }));
}

/// A main() may change its folder before it calls us, and has to find the same one each time.
const std::string folderAtStart = currentFolder();

std::wstring programOf(const Launch& launch) {
  if (launch.shellCommand) return filledText(::GetSystemDirectoryW) + L"\\cmd.exe";
  const bool isOwn = !launch.role.empty() || launch.words.front() == ownProgram;
  return widePath(isOwn ? ownPath() : launch.words.front());
}

std::wstring commandLineOf(const Launch& launch, const std::string& folder) {
  if (launch.shellCommand) {
    std::string command = withNativeProgramNames(*launch.shellCommand);
    // Started on a share, cmd.exe would go to the Windows folder, and run the command there.
    if (folder.starts_with("\\\\")) command = inFolder(folder, command);
    // With /s, cmd.exe removes the outer quotes and leaves the rest as it is.
    return wide("cmd.exe /d /s /c \"" + command + '"');
  }
  if (!launch.role.empty()) return ::GetCommandLineW();
  std::string line;
  for (const std::string& word : launch.words)
    line += (line.empty() ? "" : " ") + quotedArgument(word);
  return wide(line);
}

/// Each setting is followed by a zero.
std::wstring environmentOf(const Launch& launch) {
  std::vector<std::wstring> settings;
  const std::unique_ptr<wchar_t, decltype(&::FreeEnvironmentStringsW)> inherited(
      ::GetEnvironmentStringsW(), ::FreeEnvironmentStringsW);
  for (const wchar_t* next = inherited.get(); *next != 0; next += settings.back().size() + 1) {
    settings.emplace_back(next);
  }
  auto added = launch.environment;
  if (!launch.role.empty()) added.emplace_back(roleVariable, launch.role);
  for (const auto& [name, value] : added) {
    const std::wstring start = wide(name + "=");
    std::erase_if(settings, [&](const std::wstring& each) { return each.starts_with(start); });
    settings.push_back(start + wide(value));
  }
  std::wstring block;
  for (const std::wstring& setting : settings) block.append(setting).push_back(0);
  return block;
}

/// Says which handles a child gets, and its job. Without the list it would get handles that are
/// meant for others. If it joined the job later, a parent that was killed meanwhile would leave it
/// running.
class Inheritance {
 public:
  Inheritance(const SpawnOptions& options, const Descriptor& job) : job_(handleOf(job)) {
    const std::array given = {options.input, options.output, options.errors};
    for (std::size_t index = 0; index < given.size(); ++index) {
      streams_[index] = given[index] != nullptr ? duplicate(*given[index], "a standard stream")
                                                : duplicate(static_cast<StandardStream>(index));
      if (!streams_[index].isOpen()) streams_[index] = openNullDevice();
      handles_.push_back(handleOf(streams_[index]));
    }
    for (const Descriptor* each : options.inherited) handles_.push_back(handleOf(*each));
    setInheritable(true);

    SIZE_T size = 0;
    ::InitializeProcThreadAttributeList(nullptr, 2, 0, &size);
    attributes_.resize(size);
    startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes_.data());
    ::InitializeProcThreadAttributeList(startup.lpAttributeList, 2, 0, &size);
    ::UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                handles_.data(), handles_.size() * sizeof(HANDLE), nullptr,
                                nullptr);
    // Older headers do not name PROC_THREAD_ATTRIBUTE_JOB_LIST.
    constexpr DWORD_PTR jobList = 0x2000d;
    ::UpdateProcThreadAttribute(startup.lpAttributeList, 0, jobList, static_cast<void*>(&job_),
                                sizeof job_, nullptr, nullptr);
    startup.StartupInfo.cb = sizeof startup;
    startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
    startup.StartupInfo.hStdInput = handles_[0];
    startup.StartupInfo.hStdOutput = handles_[1];
    startup.StartupInfo.hStdError = handles_[2];
  }
  Inheritance(const Inheritance&) = delete;
  Inheritance& operator=(const Inheritance&) = delete;
  ~Inheritance() {
    ::DeleteProcThreadAttributeList(startup.lpAttributeList);
    setInheritable(false);
  }

  STARTUPINFOEXW startup{};

 private:
  void setInheritable(bool is) const {
    for (HANDLE each : handles_)
      ::SetHandleInformation(each, HANDLE_FLAG_INHERIT, is ? HANDLE_FLAG_INHERIT : 0);
  }

  HANDLE job_;
  std::array<Descriptor, 3> streams_;
  std::vector<HANDLE> handles_;
  Buffer attributes_;
};

bool setLimits(const Descriptor& job, DWORD flags) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = flags;
  return ::SetInformationJobObject(handleOf(job), JobObjectExtendedLimitInformation, &limits,
                                   sizeof limits);
}

/// The processes in a job are killed when its last handle is closed, however this process ends.
Descriptor createJob(bool leavesServers) {
  Descriptor job = own(::CreateJobObjectW(nullptr, nullptr));
  // The second flag keeps a crash from opening a dialogue box, which would look like a hang.
  const DWORD flags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                      JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION |
                      (leavesServers ? JOB_OBJECT_LIMIT_BREAKAWAY_OK : 0);
  if (!job.isOpen() || !setLimits(job, flags)) failWithLastError("a child process", "start it");
  return job;
}

std::string_view nameOfFault(DWORD status) {
  switch (status) {
    case EXCEPTION_ACCESS_VIOLATION:
      return "an access violation";
    case EXCEPTION_STACK_OVERFLOW:
      return "a stack overflow";
    case EXCEPTION_INT_DIVIDE_BY_ZERO:
      return "a division by zero";
    case EXCEPTION_ILLEGAL_INSTRUCTION:
      return "an illegal instruction";
    case abortStatus:
      return "a call of abort()";
    case STATUS_DLL_NOT_FOUND:
      return "a missing DLL";
    default:
      return status >= 0x80000000 && status < 0xF0000000 ? "an unhandled exception" : "";
  }
}

}  // namespace

struct Process::Handles {
  explicit Handles(bool leaves) : leavesServers(leaves), job(createJob(leaves)) {}

  bool leavesServers;
  Descriptor job;
  Descriptor process;
};

Process::Process(const Launch& launch, const SpawnOptions& options)
    : handles_(std::make_unique<Handles>(options.leavesServers)) {
  const std::wstring program = programOf(launch);
  // A worker gets the drive too, since it may be killed before it could give up one of its own.
  const std::string folder = onDrive(launch.role.empty() ? currentFolder() : folderAtStart);
  std::wstring commandLine = commandLineOf(launch, folder);
  std::wstring environment = environmentOf(launch);
  Inheritance inheritance(options, handles_->job);
  // A new process group does not get Ctrl-C.
  constexpr DWORD flags =
      CREATE_NEW_PROCESS_GROUP | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;
  PROCESS_INFORMATION started{};
  if (!::CreateProcessW(program.c_str(), commandLine.data(), nullptr, nullptr, TRUE, flags,
                        environment.data(), widePath(folder).c_str(),
                        &inheritance.startup.StartupInfo, &started)) {
    const std::error_code cause = lastError();
    fail(narrow(program), "run it", cause);
  }
  handles_->process = own(started.hProcess);
  ::CloseHandle(started.hThread);
}

Process::~Process() { stop(); }

bool Process::hasEnded() {
  return ::WaitForSingleObject(handleOf(handles_->process), 0) == WAIT_OBJECT_0;
}

void Process::askForStack() {}

std::uint64_t Process::memoryInUse() const {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION use{};
  ::QueryInformationJobObject(handleOf(handles_->job), JobObjectExtendedLimitInformation, &use,
                              sizeof use, nullptr);
  return use.PeakJobMemoryUsed;
}

void Process::stop() {
  if (handles_->leavesServers && hasEnded() && setLimits(handles_->job, 0)) return;
  ::TerminateJobObject(handleOf(handles_->job), 1);
  ::WaitForSingleObject(handleOf(handles_->process), INFINITE);
}

std::int64_t Process::exitStatus() const {
  DWORD status = 0;
  ::GetExitCodeProcess(handleOf(handles_->process), &status);
  return static_cast<std::int32_t>(status);
}

ProcessEnd Process::howItEnded() const {
  const auto status = static_cast<DWORD>(exitStatus());
  const std::string_view fault = nameOfFault(status);
  if (fault.empty())
    return {ProcessEnd::Kind::Exited, fmt::format("exited with status {}", exitStatus())};
  return {ProcessEnd::Kind::Killed, fmt::format("died of {} (status 0x{:08X})", fault, status)};
}

std::int64_t ownProcessId() { return ::GetCurrentProcessId(); }

Pipe startInForkedCopy(const std::function<int()>& /*fork*/,
                       const std::function<std::string()>& /*work*/) {
  return {};
}

// Windows shows another process's file accesses only to an administrator.
void traceFiles(const std::string& /*command*/,
                const std::function<void(const std::string&)>& /*onFile*/) {}

}  // namespace replay::os
