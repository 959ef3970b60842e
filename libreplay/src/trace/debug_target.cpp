#include "trace/debug_target.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>
#include <map>

#include "os/debugging.h"
#include "os/process.h"
#include "sim/model_wrapper.h"
#include "trace/locate.h"

namespace replay {
namespace {

/// The C type as which a debugger is to show the place.
std::string typeNameOf(const FieldPlace& place) {
  using enum FieldPlace::Type;
  if (place.type == Text) return "char[" + std::to_string(place.size) + "]";
  if (place.type == Float) return place.size == sizeof(float) ? "float" : "double";
  if (place.type == Pointer) return "void*";
  if (place.type == Bool && place.size == 1) return "bool";
  constexpr std::array integers = {"char", "short", "int", "long long"};
  return std::string(place.type == Signed ? "signed " : "unsigned ") +
         integers.at(std::countr_zero(place.size));
}

using PlaceContents = std::map<std::uintptr_t, std::string>;

std::string contentOf(const FieldPlace& place) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return {reinterpret_cast<const char*>(place.address), place.size};
}

/// A debugger can watch only a few places, so those that have changed come first.
std::string describeForDebugger(const LocatedFields& located, const PlaceContents& before) {
  std::vector<FieldPlace> places = located.places;
  std::ranges::stable_partition(places, [&](const FieldPlace& place) {
    return !before.contains(place.address) || before.at(place.address) != contentOf(place);
  });
  JsonWriter out;
  writeAsJson(out, [&](Members& members) {
    members.addEach<FieldPlace>("places", places, [](Members& each, FieldPlace& place) {
      each.add("path", place.path).add("address", place.address).add("type", typeNameOf(place));
    });
    members.add("limits", located.limits);
  });
  return std::string(out.text());
}

class DebuggableModel final : public ModelWrapper {
 public:
  DebuggableModel(std::unique_ptr<Model> model, Model& game)
      : ModelWrapper(std::move(model)), game_(game) {}

  void step(const StepInput& input, StepOutput& output) override {
    status_.tick = input.tick.value;
    field_.empty() ? model_.step(input, output) : stepWithField(input, output);
  }

  std::optional<std::string> call(std::string_view name, std::string_view arguments) override {
    if (name != debugCall) return model_.call(name, arguments);
    DebugInvitation invitation;
    readFromJson(JsonDocument().parse(arguments), invitation);
    field_ = invitation.field;
    os::admitDebugger(invitation.process);
    // Standard output is a pipe, so what a line prints would show only much later.
    std::fflush(stdout);
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    DebugTarget target{.process = os::ownProcessId(),
                       .thread = os::ownThreadId(),
                       .processSpace = os::processSpace(),
                       .entries = entryPoints(),
                       .status = reinterpret_cast<std::uintptr_t>(&status_)};
    target.isNative = os::isInLoadedFile(target.entries.step);
    JsonWriter answer;
    writeAsJson(answer, target);
    return std::string(answer.text());
  }

 private:
  EntryPoints entryPoints() {
    const std::optional<std::string> answer = game_.call(entryPointsCall, "{}");
    if (!answer) return EntryPoints::of(game_);
    EntryPoints entries;
    readFromJson(JsonDocument().parse(*answer), entries);
    return entries;
  }

  void stepWithField(const StepInput& input, StepOutput& output) {
    const auto play = [&] { game_.step(input, output); };
    FieldLocator locator(game_, {std::exchange(field_, {})}, play);
    PlaceContents contents;
    for (const FieldPlace& place : locator.before().places)
      contents[place.address] = contentOf(place);
    const std::function describe = [&](const LocatedFields& located) {
      return describeForDebugger(located, contents);
    };
    const std::string before = describe(locator.before());
    // Nothing may be allocated from here to the step, or its new objects would be elsewhere.
    const std::string foreseen = locator.foresee(describe);
    const std::string& places = foreseen.empty() ? before : foreseen;
    status_.places = reinterpret_cast<std::uintptr_t>(places.data());
    status_.size = places.size();
    play();
  }

  Model& game_;
  std::string field_;
  // Only the debugger reads it.
  struct {
    volatile std::int64_t tick = 0;
    volatile std::uint64_t places = 0;
    volatile std::uint64_t size = 0;
  } status_;
};

}  // namespace

void listMembers(Members& members, DebugInvitation& invitation) {
  members.add("process", invitation.process).addExactText("field", invitation.field);
}

void listMembers(Members& members, DebugTarget& target) {
  members.add("process", target.process)
      .add("thread", target.thread)
      .add("processSpace", target.processSpace)
      .include(target.entries)
      .add("isNative", target.isNative)
      .add("status", target.status);
}

std::unique_ptr<Model> withDebugging(std::unique_ptr<Model> model, Model& game) {
  return std::make_unique<DebuggableModel>(std::move(model), game);
}

}  // namespace replay
