#include "play/player.h"

#include <fmt/format.h>

#include "core/parse_number.h"
#include "core/text.h"
#include "play/panels.h"

namespace replay::play {
namespace {

using namespace std::chrono_literals;
using Clock = Pace::Clock;

constexpr auto frameLength = 33ms;

struct Question {
  std::string text;
  std::string defaultAnswer;
  std::function<void(const std::string&)> use;
  std::string typed;
};

struct Notice {
  std::string text;
  Colour colour = Colour::Plain;
  Clock::time_point until;
};

/// Reads `text` as a tick, a game time, or part of a marker's name, in that order.
Tick tickNamed(const std::string& text, const Session& session) {
  if (const auto number = parseDecimal<std::int64_t>(text)) return {*number};
  if (const auto time = parseGameTime(text)) {
    if (const auto found = tickAtTime(*time, session.header().model.tickRate)) return *found;
  }
  for (const auto& [at, name] : session.markers()) {
    if (toLower(name).find(toLower(text)) != std::string::npos) return at;
  }
  throw Error(ErrorCode::BadInput, fmt::format("\"{}\" is no tick, time or marker", text));
}

class Player final : public Controls {
 public:
  Player(Session& session, Model& model, const PlayerOptions& options)
      : session_(session),
        options_(options),
        map_(mapView(model, session.source())),
        fields_(fieldsView(model)),
        view_(map_ ? map_.get() : fields_.get()),
        announcedUpTo_(session.tick()),
        lastArrived_(session.lastTick()),
        isJoining_(session.isArriving() && !options.isPaused) {
    pace_.speed = options.speed;
    pace_.isPaused = options.isPaused;
    session_.show({map_.get(), fields_.get()});
  }
  Player(const Player&) = delete;
  Player& operator=(const Player&) = delete;
  ~Player() override { session_.show({}); }

  /// The game keeps pace with the clock. A slow terminal gets fewer frames, not a slower game.
  void run(const std::function<bool()>& goOn) {
    while (!isOver() && goOn() && !terminal_.isClosed()) {
      const Clock::time_point frameEnd = Clock::now() + frameLength;
      session_.catchUp();
      if (isJoining_) joinIfLive();
      playDueTicks(frameEnd);
      announce();
      draw();
      for (auto wait = std::max(frameEnd - Clock::now(), Clock::duration()); !isOver(); wait = {}) {
        const auto key = terminal_.nextKey(std::chrono::ceil<std::chrono::milliseconds>(wait));
        if (!key) break;
        press(*key);
      }
    }
  }

  void issue(std::string_view json) override {
    session_.issue(session_.header().model.commandSchema.fromJson(json));
    showNotice(fmt::format("{}{}", json, pace_.isPaused ? " waits for the next tick" : ""));
  }

  void ask(std::string question, std::string defaultAnswer,
           std::function<void(const std::string&)> use) override {
    question_ = {std::move(question), std::move(defaultAnswer), std::move(use)};
  }

 private:
  [[nodiscard]] bool isOver() const {
    return hasQuit_ || (options_.lastTick && (session_.tick() >= *options_.lastTick || isAtEnd()));
  }
  [[nodiscard]] bool isAtEnd() const {
    return !session_.isRecording() && !session_.isArriving() &&
           session_.tick() == session_.lastTick();
  }

  void showNotice(std::string text, Colour colour = Colour::Plain) {
    notice_ = {std::move(text), colour, Clock::now() + 5s};
  }

  /// Jumps to the latest tick if the replay is still being recorded, which shows in ticks arriving
  /// at about the game's own rate. A finished replay arrives much faster, and plays from its start.
  void joinIfLive() {
    constexpr auto window = 300ms;
    if (Clock::now() < lastJoinCheck_ + window) return;
    lastJoinCheck_ = Clock::now();
    const Tick before = std::exchange(lastArrived_, session_.lastTick());
    if ((lastArrived_ - before - 1) * session_.tickLength() > 4 * window) return;
    isJoining_ = false;
    if (session_.isArriving()) session_.seek(lastArrived_);
  }

  void playDueTicks(Clock::time_point deadline) {
    pace_.advanceClock(Clock::now());
    if (pace_.isBackwards) {
      Tick target = session_.tick();
      while (target > session_.start() && pace_.takeTick(session_.tickLength()))
        target = target - 1;
      session_.seek(target);
      if (target == session_.start()) stop();
      return;
    }
    while (!isOver() && pace_.takeTick(session_.tickLength())) {
      if (!session_.step()) {
        pace_.dropBacklog();
        if (isAtEnd()) stop();
      }
      if (Clock::now() > deadline || (session_.fault() && !hasShownFault_)) break;
    }
  }

  void stop() {
    pace_.isPaused = true;
    pace_.isBackwards = false;
  }

  /// Shows a notice for what happened since the last frame: a marker, the result of one of the
  /// player's commands, or a fault.
  void announce() {
    const Tick since = std::exchange(announcedUpTo_, session_.tick());
    for (const auto& [tick, name] : session_.markers()) {
      if (tick > since && tick <= announcedUpTo_) showNotice("* " + name, Colour::Yellow);
    }
    for (const KeptCommand& command : session_.commands()) {
      const bool isOwn = session_.isPlaying() && command.source == session_.source();
      if (!isOwn || command.tick <= since) continue;
      const std::string kind = session_.header().model.commandSchema.kindOf(command.payload);
      if (command.rejection) {
        showNotice(fmt::format("Cannot {}: {}", kind, *command.rejection), Colour::Red);
      } else {
        showNotice(fmt::format("Tick {}: {}", command.tick.value, kind), Colour::Green);
      }
    }
    if (session_.fault() && !std::exchange(hasShownFault_, true)) {
      stop();
      notice_ = {session_.fault()->what(), Colour::Red, Clock::time_point::max()};
    }
  }

  void press(const std::string& key) try {
    notice_ = {};
    if (std::exchange(showsHelp_, false)) return;
    if (question_) return type(key);
    const auto binding = options_.keys.bindings().find(key);
    if (binding == options_.keys.bindings().end()) return;
    if (const Action* action = std::get_if<Action>(&binding->second)) return act(*action);
    session_.issue(std::get<Buffer>(binding->second));
  } catch (const Error& error) {
    // These errors are shown and play continues. After any other, the model cannot be trusted.
    const ErrorCode code = error.code();
    if (code != ErrorCode::BadInput && code != ErrorCode::Diverged && code != ErrorCode::Io) throw;
    showNotice(error.what(), Colour::Red);
  }

  void type(const std::string& key) {
    std::string& typed = question_->typed;
    if (key == "enter") {
      const Question question = std::exchange(question_, std::nullopt).value_or(Question());
      const std::string& answer = question.typed.empty() ? question.defaultAnswer : question.typed;
      if (!answer.empty()) question.use(answer);
    } else if (key == "escape") {
      question_.reset();
    } else if (key == "backspace") {
      if (!typed.empty()) typed.resize(startOf(typed, typed.size() - 1).size());
    } else if (key == "space" || firstCharacter(key).length == key.size()) {
      typed += key == "space" ? " " : key;
    }
  }

  void act(Action action) {
    switch (action) {
      case Action::Pause:
        pace_.isPaused = !pace_.isPaused;
        isJoining_ = false;
        return;
      case Action::Faster:
      case Action::Slower:
        pace_.speed = std::clamp(pace_.speed * (action == Action::Faster ? 2 : 0.5), 0.125, 1024.0);
        return;
      case Action::Reverse:
        pace_.isBackwards = !pace_.isBackwards;
        pace_.isPaused = isJoining_ = false;
        return;
      case Action::TakeOver:
        session_.takeOver();
        stop();
        announcedUpTo_ = session_.tick();
        return showNotice(fmt::format("You play as {}, in {}; {} goes on", session_.source(),
                                      session_.name(), options_.keys.keysOf(Action::Pause)));
      case Action::Bookmark:
        return ask("Name of the marker", "bookmark",
                   [this](const auto& name) { session_.mark(name); });
      case Action::TypeCommand:
        return ask("Command, as JSON", "", [this](const std::string& json) { issue(json); });
      case Action::Fields:
        view_ = map_ && view_ == fields_.get() ? map_.get() : fields_.get();
        return;
      case Action::Help:
        showsHelp_ = true;
        return;
      case Action::Quit:
        hasQuit_ = true;
        return;
      default:
        return navigate(action);
    }
  }

  void navigate(Action action) {
    const std::int64_t tenSeconds = std::max<std::int64_t>(10s / session_.tickLength(), 1);
    switch (action) {
      case Action::Step:
        stop();
        session_.step();
        return;
      case Action::StepBack:
        stop();
        return jumpTo(session_.tick() - 1);
      case Action::Skip:
        return jumpTo(session_.tick() + tenSeconds);
      case Action::SkipBack:
        return jumpTo(session_.tick() - tenSeconds);
      case Action::Start:
        return jumpTo(session_.start());
      case Action::End:
        return jumpTo(session_.lastTick());
      case Action::NextMarker:
      case Action::PreviousMarker:
        return jumpToMarker(action == Action::NextMarker);
      case Action::GoTo:
        return ask("Go to which tick, time or marker", "", [this](const std::string& text) {
          jumpTo(tickNamed(text, session_));
          stop();
        });
      default:
        return view_->act(action, *this);
    }
  }

  void jumpTo(Tick target) {
    isJoining_ = false;
    session_.seek(target);
    announcedUpTo_ = session_.tick() - 1;
  }

  void jumpToMarker(bool forwards) {
    const std::vector<TimedMarker>& markers = session_.markers();
    const Tick from = forwards ? session_.tick() + 1 : session_.tick();
    const auto next = std::ranges::lower_bound(markers, from, {}, &TimedMarker::tick);
    if (next == (forwards ? markers.end() : markers.begin()))
      return showNotice("No marker that way");
    stop();
    jumpTo((forwards ? next : next - 1)->tick);
  }

  void draw() {
    const Area screen = terminal_.beginFrame();
    drawStatusBar(terminal_, screen.width, session_, pace_);
    if (const Area body{0, 1, screen.width, screen.height - 2}; body.height >= 3) drawBody(body);
    const int y = std::max(screen.height - 1, 1);
    if (question_) {
      drawQuestion(*question_, y, screen.width);
    } else if (showsHelp_) {
      terminal_.put(1, y, "Any key goes back. --keys FILE rebinds them.", {.dim = true});
    } else if (Clock::now() < notice_.until) {
      terminal_.put(1, y, notice_.text, {notice_.colour, true});
    } else {
      drawHints(terminal_, y, options_.keys, session_.isPlaying(), view_ == map_.get());
    }
    terminal_.showFrame();
  }

  void drawBody(Area body) {
    if (showsHelp_) {
      const Schema& schema = session_.header().model.commandSchema;
      return drawHelp(terminal_, body, options_.keys, schema, map_ != nullptr);
    }
    const int height = view_->heightWithin(body.height);
    view_->draw(terminal_, {body.x, body.y, body.width, height});
    drawLog(terminal_, {body.x, body.y + height, body.width, body.height - height}, session_);
  }

  void drawQuestion(const Question& question, int y, int width) {
    const std::string suggestion =
        question.defaultAnswer.empty() ? "" : " [" + question.defaultAnswer + "]";
    int x = terminal_.put(1, y, question.text + suggestion + ": ", {.bold = true});
    const std::size_t room = std::max(width - x - 2, 1);
    const std::string& typed = question.typed;
    x = terminal_.put(x, y, typed.substr(typed.size() - std::min(typed.size(), room)));
    terminal_.put(x, y, " ", {.reverse = true});
  }

  Session& session_;
  const PlayerOptions& options_;
  Terminal terminal_;
  std::unique_ptr<View> map_;
  std::unique_ptr<View> fields_;
  View* view_;
  Pace pace_;

  std::optional<Question> question_;
  Notice notice_;
  Tick announcedUpTo_;
  bool showsHelp_ = false;
  bool hasShownFault_ = false;
  bool hasQuit_ = false;

  Tick lastArrived_;
  Clock::time_point lastJoinCheck_ = Clock::now();
  bool isJoining_;
};

}  // namespace

void runInTerminal(Session& session, Model& model, const PlayerOptions& options,
                   const std::function<bool()>& goOn) {
  Player(session, model, options).run(goOn);
}

}  // namespace replay::play
