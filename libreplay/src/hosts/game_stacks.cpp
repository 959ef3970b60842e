#include "hosts/game_stacks.h"

#include <algorithm>
#include <thread>

#include "core/error_from.h"
#include "hosts/source_loops.h"
#include "os/file.h"
#include "os/own_process.h"
#include "os/paths.h"

namespace replay {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t mostFrames = 64;

bool isOfScript(const Stack& stack) { return stack.front().module.empty(); }

/// Whoever takes a stack leaves out the outer frames of a very deep one.
bool mayBeCutOff(const Stack& stack) { return stack.size() >= (isOfScript(stack) ? 50 : 150); }

Stack innermostOf(Stack stack) {
  stack.resize(std::min(stack.size(), mostFrames));
  return stack;
}

void takeSamples(GameLog& log, const std::function<bool()>& ask,
                 const std::function<void()>& read) {
  using Clock = std::chrono::steady_clock;
  constexpr int samples = 100;
  const Clock::time_point start = Clock::now();
  // A game that gives no first sample most likely does not know the request.
  for (int count = 0; count < samples && ask(); ++count) {
    const Clock::time_point deadline = start + (count == 0 ? 300ms : 1000ms);
    for (const std::size_t known = log.stackLines; log.stackLines == known; read()) {
      if (Clock::now() > deadline) return;
      std::this_thread::sleep_for(1500us);
    }
  }
}

Stack allGameFramesOf(Stack frames, Symbols& symbols) {
  // The system's libraries are left out first, since their debug files are slow to read.
  std::erase_if(frames, std::not_fn(isGameCode));
  frames = symbols.resolve(frames);
  std::erase_if(frames, std::not_fn(isGameCode));
  // If this program is stripped, its frames are a game's only if that is built in.
  const auto mayBeOurs = [own = os::ownPath()](const StackFrame& frame) {
    return frame.function.empty() && frame.module == own;
  };
  if (!std::ranges::all_of(frames, mayBeOurs)) std::erase_if(frames, mayBeOurs);
  return frames;
}

/// The game's frames of each sample, up to the first that was taken outside the game.
std::vector<Stack> samplesInGame(const std::vector<Stack>& stacks, Symbols& symbols) {
  std::vector<Stack> samples;
  for (const Stack& stack : stacks) {
    Stack frames = allGameFramesOf(stack, symbols);
    if (frames.empty()) break;
    samples.push_back(std::move(frames));
  }
  return samples;
}

/// Samples fall anywhere in a loop, so only the loop's own line is the same in every run.
int lineOfLoop(const std::string& file, const std::vector<int>& lines, bool isBlocked) {
  std::string source;
  if (os::isRegularFile(file)) errorFrom([&] { source = os::readFile(file); });
  const std::vector<SourceLoop> loops = loopsAround(source, lines);
  // A loop that counts or iterates is less likely to be the endless one.
  const auto open = std::ranges::find_if(loops, &SourceLoop::isOpenEnded);
  if (open != loops.end()) return open->line;
  return loops.empty() || isBlocked ? std::ranges::min(lines) : loops.front().line;
}

Stack commonFrames(const std::vector<Stack>& samples, bool isBlocked) {
  Stack common;
  std::vector<int> lines;
  for (bool isSameCall = true; isSameCall && common.size() < samples.front().size();) {
    const auto frameOf = [&](const Stack& sample) -> const StackFrame& {
      return sample[sample.size() - 1 - common.size()];
    };
    const StackFrame& first = frameOf(samples.front());
    const auto isInFunction = [&](const Stack& sample) {
      return common.size() < sample.size() && frameOf(sample).function == first.function &&
             frameOf(sample).file == first.file && frameOf(sample).module == first.module;
    };
    if (!std::ranges::all_of(samples, isInFunction)) break;
    lines.clear();
    for (const Stack& sample : samples) {
      const StackFrame& frame = frameOf(sample);
      lines.push_back(frame.line);
      isSameCall = isSameCall && frame.line == first.line &&
                   (first.line != 0 || frame.address == first.address);
    }
    common.push_back(first);
  }
  std::ranges::reverse(common);
  if (!common.empty()) common.front().line = lineOfLoop(common.front().file, lines, isBlocked);
  return common;
}

}  // namespace

Stack gameFramesOf(const Stack& stack, Symbols& symbols) {
  return innermostOf(allGameFramesOf(stack, symbols));
}

Stack stackOfCrash(const GameLog& log, Symbols& symbols) {
  Stack native;
  Stack script = log.pythonDump();
  for (const Stack& stack : log.stacks) (isOfScript(stack) ? script : native) = stack;
  native.insert(native.end(), script.begin(), script.end());
  const Stack frames = gameFramesOf(native, symbols);
  return frames.empty() ? innermostOf(symbols.resolve(native)) : frames;
}

Stack stackOfHang(GameLog& log, Symbols& symbols, const std::function<bool()>& ask,
                  const std::function<void()>& read) {
  read();
  log.stacks.clear();
  takeSamples(log, ask, read);
  std::vector<Stack> stacks = log.stacks;
  if (std::ranges::any_of(stacks, isOfScript)) std::erase_if(stacks, std::not_fn(isOfScript));
  // Samples are compared from their outer ends.
  if (const auto deep = std::ranges::find_if(stacks, mayBeCutOff); deep != stacks.end())
    return gameFramesOf(*deep, symbols);
  const std::vector<Stack> samples = samplesInGame(stacks, symbols);
  if (samples.empty()) return {};
  const bool isBlocked =
      !isGameCode(stacks[0][0]) && std::ranges::count(stacks, stacks[0]) == std::ssize(stacks);
  return innermostOf(commonFrames(samples, isBlocked));
}

}  // namespace replay
