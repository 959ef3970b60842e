#include "sim/crash_notes.h"

#include <cxxabi.h>
#include <kj/exception.h>

#include <charconv>
#include <cstdlib>

#include "core/error_from.h"
#include "core/failure_text.h"
#include "core/members.h"
#include "core/text.h"
#include "os/machine_paths.h"
#include "os/system_module.h"

namespace replay {
namespace {

constexpr std::size_t mostCrashFrames = 12;
constexpr std::size_t longestCrashName = 200;
constexpr std::size_t longestCrashMessage = 1000;

std::string_view ownNameOf(std::string_view path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

/// A path that leaves the project may lead through the player's folders.
std::string_view withinProject(std::string_view path) {
  const bool mayLeave = path.find_first_of("/\\~") == 0 || path.find(':') == 1 ||
                        path.find("..") != std::string_view::npos;
  return mayLeave ? ownNameOf(path) : path;
}

/// Hides the values in such text as `password=a`, `"apiKey": "a b"` and `Bearer a`.
std::string withoutSecrets(std::string text) {
  constexpr auto npos = std::string::npos;
  for (const std::string_view name :
       {"password", "passwd", "pwd", "secret", "token", "ticket", "cookie", "apikey", "api_key",
        "api-key", "access_key", "secret_key", "private_key", "authorization", "bearer"}) {
    std::string lower = toLower(text);
    for (std::size_t at = 0; (at = lower.find(name, at)) != npos;) {
      at += name.size();
      const std::size_t start = std::min(text.find_first_not_of("\"' =:", at), text.size());
      const std::string_view gap = std::string_view(text).substr(at, start - at);
      if (gap.find_first_of(name == "bearer" ? " " : "=:") == npos) continue;
      const bool isQuoted = gap.back() == '"' || gap.back() == '\'';
      const bool takesLine = name == "authorization" || name == "cookie";
      const std::string_view ends = isQuoted    ? gap.substr(gap.size() - 1)
                                    : takesLine ? "\n"
                                                : " \n";
      const std::size_t length = std::min(text.find_first_of(ends, start), text.size()) - start;
      // A parser may say "unexpected token: }".
      if (length < 4) continue;
      text.replace(start, length, "SECRET");
      lower.replace(start, length, "######");
    }
  }
  return text;
}

std::string forSharing(std::string_view text, std::size_t most) {
  return std::string(
      startOf(os::withoutUserName(withoutSecrets(os::withoutMachinePaths(text))), most));
}

void prepareForSharing(Crash& crash) {
  crash.type = forSharing(crash.type, longestCrashName);
  crash.message = forSharing(crash.message, longestCrashMessage);
  std::erase_if(crash.stack,
                [](const StackFrame& each) { return os::isSystemModule(each.module); });
  if (crash.stack.size() > mostCrashFrames) crash.stack.resize(mostCrashFrames);
  for (StackFrame& frame : crash.stack) {
    // Code has the same names for every player. Changing one for some would split their group.
    frame.function = startOf(os::withoutMachinePaths(frame.function), longestCrashName);
    frame.file = startOf(os::withoutMachinePaths(withinProject(frame.file)), longestCrashName);
    frame.module = startOf(ownNameOf(frame.module), longestCrashName);
  }
}

std::string typeOfCaught() {
  const std::type_info* type = ::abi::__cxa_current_exception_type();
  if (type == nullptr) return "";
  const std::unique_ptr<char, void (*)(void*)> name(
      ::abi::__cxa_demangle(type->name(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : type->name();
}

Crash crashFrom(const Error& error) {
  const Failure& failure = error.problem().failure;
  if (!failure) return {Crash::Kind::Exception, "replay::Error", error.problem().cause.text};
  const bool isThrown = failure.kind == Failure::Kind::Exception;
  const bool isOwnWords = isThrown || failure.kind == Failure::Kind::Reported;
  return {
      .kind = isThrown ? Crash::Kind::Exception : Crash::Kind::Error,
      .message = isOwnWords && !failure.details.empty() ? failure.details[0] : describe(failure),
      .stack = failure.stack};
}

}  // namespace

Crash currentException() try {
  if (std::current_exception()) throw;
  return {Crash::Kind::Exception};
} catch (const Error& error) {
  return crashFrom(error);
} catch (const std::exception& exception) {
  return {Crash::Kind::Exception, typeOfCaught(), exception.what()};
} catch (const kj::Exception& exception) {
  return {Crash::Kind::Exception, "kj::Exception", exception.getDescription().cStr()};
} catch (...) {
  return {Crash::Kind::Exception, typeOfCaught()};
}

CrashNotes::CrashNotes(RecorderOutput& output, bool watchesSignals) : output_(output) {
  if (!watchesSignals) return;
  watch_.emplace(
      [](void* self, int signal) { static_cast<CrashNotes*>(self)->noteSignal(signal, false); },
      this);
}

bool CrashNotes::mayBeDying() const {
  // A crash reporter that runs next may take this long.
  constexpr std::chrono::seconds longestHandler(10);
  return !crashes_.fatal && signalThread_ != std::this_thread::get_id() &&
         std::chrono::steady_clock::now() - signalTime_.load() < longestHandler;
}

void CrashNotes::withdraw() {
  if (!crashes_.survived) crashes_.survived = std::move(crashes_.fatal);
  crashes_.fatal.reset();
  output_.setCrashes(crashes_);
  gamesSignal_ = 0;
  isNoted_ = false;
}

void CrashNotes::note(Crash crash) {
  // The game is in trouble already, and may be out of memory. It must not get a second exception.
  errorFrom([&] {
    prepareForSharing(crash);
    crash.tick = tick_ >= 0 ? std::optional(Tick{tick_}) : std::nullopt;
    std::optional<Crash>& earlier = crashes_.fatal;
    // An exception that leaves a step is often caught further out, and given again.
    if (earlier && earlier->type == crash.type && earlier->message == crash.message) return;
    if (!crashes_.survived) crashes_.survived = std::move(earlier);
    earlier = std::move(crash);
    isNoted_ = true;
    output_.setCrashes(crashes_);
  });
}

void CrashNotes::noteCaught(Stack thrownAt) {
  // What is no C++ exception belongs to another runtime, or ends a thread.
  if (crashes_.fatal || !std::current_exception()) return;
  Crash crash = currentException();
  // A game that reports its failure has returned by the time that this library throws.
  if (!crash.type.empty()) crash.stack = std::move(thrownAt);
  note(std::move(crash));
}

void CrashNotes::noteIfUnwinding() {
  if (!crashes_.fatal && std::uncaught_exceptions() > exceptionsAtStart_)
    note({Crash::Kind::Exception});
}

bool CrashNotes::settle() {
  if (const int signal = gamesSignal_.exchange(0); signal != 0 && !crashes_.fatal) {
    signalRecord_.start(signal, tick_);
    readFromJson(JsonDocument().parse(signalRecord_.finished()), crashes_.fatal.emplace());
    output_.setCrashes(crashes_);
  }
  if (!crashes_.fatal && isNoted_) withdraw();
  return crashes_.fatal.has_value();
}

void CrashNotes::noteSignal(int signal, bool isByGame) noexcept {
  if (isByGame) gamesSignal_ = signal;
  signalThread_ = std::this_thread::get_id();
  signalTime_ = std::chrono::steady_clock::now();
  // An uncaught exception goes on to abort, and so do many handlers. The first cause counts.
  if (isNoted_.exchange(true)) return;
  signalRecord_.start(signal, tick_);
  // Reading a damaged stack may end the process, so the signal is first written without it.
  if (!output_.writeCrashInHandler(signalRecord_.finished(), isByGame)) return;
  os::visitOwnCalls(
      [](void* record, std::string_view module, std::uint64_t address) {
        static_cast<SignalRecord*>(record)->addCall(module, address);
      },
      &signalRecord_);
  output_.writeCrashInHandler(signalRecord_.finished(), isByGame);
}

void CrashNotes::SignalRecord::start(int signal, std::int64_t tick) {
  size_ = calls_ = 0;
  add(R"({"kind":"signal","type":")");
  const std::string_view name = os::shortNameOfSignal(signal);
  add(name.empty() ? "signal " : name);
  if (name.empty()) addNumber(static_cast<unsigned>(signal));
  add(R"(","message":"","tick":)");
  tick >= 0 ? addNumber(tick) : add("null");
  add(R"(,"stack":[)");
}

void CrashNotes::SignalRecord::addCall(std::string_view module, std::uint64_t address) {
  if (calls_ == mostCrashFrames || os::isSystemModule(module)) return;
  add(calls_++ == 0 ? R"({"module":")" : R"(,{"module":")");
  constexpr std::size_t longestModule = 100;
  for (const char& letter : ownNameOf(module).substr(0, longestModule)) {
    const bool isPlain = letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
    add(isPlain ? std::string_view(&letter, 1) : "?");
  }
  add(R"(","address":)");
  addNumber(address);
  add("}");
}

std::string_view CrashNotes::SignalRecord::finished() {
  const std::size_t open = size_;
  add("]}");
  return {text_.data(), std::exchange(size_, open)};
}

void CrashNotes::SignalRecord::add(std::string_view text) {
  size_ += text.copy(text_.data() + size_, text_.size() - size_);
}

void CrashNotes::SignalRecord::addNumber(std::uint64_t number) {
  char* const start = text_.data();
  size_ = std::to_chars(start + size_, start + text_.size(), number).ptr - start;
}

}  // namespace replay
