// What it costs to follow one field through a large state, and to compare two such states.

#include <fmt/format.h>

#include "bench/topics.h"
#include "core/packed.h"
#include "edit/condition.h"
#include "ops/state.h"
#include "replay/reader.h"
#include "replay/recorder.h"

namespace replay::bench {
namespace {

void colonyFields(const Setting& setting) {
  const std::int64_t ticks = setting.scaled(6000);
  const std::string record = fmt::format("record --force --workers 1000 --ticks {} -o ", ticks);
  const std::string field = "state history.rply --field 'workers[id=500].x' >/dev/null 2>&1";
  struct Run {
    const char* what;
    std::string arguments;
    const char* target = "";
    double seconds = 1e9;
  };
  std::vector<Run> runs = {
      {"", record + "plain.rply"},
      {"record --history", record + "history.rply --history", "; target: 8 or less"},
      {"state --field", field, "; target: 2 or less"},
      {"state --field --stored", field + " --stored", "; target: 2 or less"},
      {"verify", "verify history.rply"},
      {"diff with itself", "diff history.rply history.rply"}};
  // They take turns, so that other load disturbs them alike.
  for (int turn = 0; turn < setting.repeats(5); ++turn) {
    for (Run& run : runs)
      run.seconds = std::min(run.seconds, runProgram(setting, run.arguments).cpuSeconds);
  }
  const double plain = runs.front().seconds;
  report("the colony with 1,000 workers: record, a tick", 1e6 * plain / static_cast<double>(ticks),
         "microseconds");
  for (const Run& run : std::span(runs).subspan(1))
    report(fmt::format("  {}", run.what), run.seconds / plain,
           fmt::format("times that{}", run.target));
  report("  report", runProgram(setting, "report history.rply -o colony.html").cpuSeconds, "s");
}

/// 5,000 entities of ten fields, a quarter of which move in each tick.
class Entities final : public Model {
 public:
  enum class Form { Table, TaggedWithNames, Text };

  explicit Entities(Form form) : form_(form) {}

  [[nodiscard]] ModelInfo info() const override {
    return {.name = "entities", .tickRate = {60, 1}, .stateSchema = Schema::json()};
  }
  void start(std::uint64_t /*seed*/, std::string_view /*config*/) override {
    rows_.resize(5000);
    for (std::uint32_t id = 0; Row & row : rows_)
      row = {++id, id * 7, id * 13, 100, 1, 2, 3, 4, 5, 6};
    age_ = 0;
  }
  void step(const StepInput& /*input*/, StepOutput& /*output*/) override {
    for (std::size_t index = ++age_ % 4; index < rows_.size(); index += 4) ++rows_[index][1];
  }
  std::uint64_t hash() override {
    return std::hash<std::string_view>()(asText(saveIn(state_).value()));
  }
  std::optional<Buffer> save() override { return toBuffer(saveIn(state_).value()); }

  std::optional<Bytes> saveIn(Buffer& /*spare*/) override {
    if (std::exchange(writtenAt_, age_) != age_) form_ == Form::Text ? print() : pack();
    return state_;
  }

 private:
  using Row = std::array<std::uint32_t, 10>;

  void add(std::string_view text) { state_.insert(state_.end(), text.begin(), text.end()); }
  void add(const auto& value) requires std::is_trivially_copyable_v<std::decay_t<decltype(value)>> {
    add(std::string_view(reinterpret_cast<const char*>(&value), sizeof value));
  }

  void pack() {
    const bool isTagged = form_ == Form::TaggedWithNames;
    state_.clear();
    add(packed::magic);
    add(std::array<std::uint32_t, 4>{0, 0, age_, static_cast<std::uint32_t>(rows_.size())});
    for (const Row& row : rows_) {
      if (isTagged) add(std::uint32_t{1});
      add(row);
      if (!isTagged) continue;
      const std::string_view name = std::string_view("swordsman").substr(0, 4 + row[0] % 6);
      add(static_cast<std::uint32_t>(name.size()));
      add(name);
    }
    const auto size = static_cast<std::uint32_t>(state_.size() - packed::headerBytes);
    std::memcpy(&state_[packed::magic.size()], &size, sizeof size);
    std::string row = R"({"struct":{"id":"uint32")";
    for (const char* name : {"x", "y", "hp", "a", "b", "c", "d", "e", "f"})
      row += fmt::format(R"(,"{}":"uint32")", name);
    row += isTagged ? R"(,"name":"text"}})" : "}}";
    add(std::string_view(
        fmt::format(R"({{"0":{{"struct":{{"age":"uint32","units":{{"list":{}}}}}}},"1":{}}})",
                    isTagged ? R"("any")" : row, row)));
  }

  void print() {
    pack();
    JsonWriter text;
    state_ = toBuffer(asBytes(packed::textOf(state_, text)));
  }

  Form form_;
  std::vector<Row> rows_;
  std::uint32_t age_ = 0;
  std::optional<std::uint32_t> writtenAt_;
  Buffer state_;
};

void entityFields(const Setting& setting, Entities::Form form, std::string_view name,
                  std::int64_t ticks) {
  const std::string path = setting.scratch + "/entities.rply";
  Entities game(form);
  game.start(0, "");
  Recorder recorder(path, {.model = game.info()}, {.overwrite = true, .history = true});
  for (std::int64_t tick = 0; tick < ticks; ++tick) recorder.step(game);
  recorder.finish(game);

  const auto microseconds = [&](const std::function<void()>& run) {
    return 1e6 * bestCpuSeconds(setting.repeats(3), run);
  };
  const ModelFinder models({{"entities", [=] { return std::make_unique<Entities>(form); }}}, {});
  const auto follow = [&](bool trustsFile) {
    Reader reader(path);
    findState(reader,
              {.field = "units[id=2500].x", .onSample = [](auto&) {}, .trustsFile = trustsFile},
              models);
  };
  const auto perTick = static_cast<double>(ticks);
  report(fmt::format("5,000 entities, {}: verify, a tick", name),
         microseconds([&] { mustVerify(path, game); }) / perTick, "microseconds");
  report("  state --field, a tick", microseconds([&] { follow(false); }) / perTick, "microseconds");
  report("  state --field --stored, a tick", microseconds([&] { follow(true); }) / perTick,
         "microseconds");

  const Schema schema = Schema::json();
  const Buffer state = game.save().value();
  report("  an expectation",
         microseconds([&] { Condition("units[id=2500].hp > 0", schema).isMetBy(state); }),
         "microseconds");
  Buffer other = state;
  if (form == Entities::Form::Text) {
    other[asText(state).find("100", state.size() / 2)] = '2';
  } else {
    ++other[asText(state).find(std::string_view("d\0\0\0\1\0\0\0\2", 9), state.size() / 2)];
  }
  report("  naming the one field in which two states differ", microseconds([&] {
           compareValues({schema, state}, {schema, other});
         }),
         "microseconds");
  report("  printing and parsing one whole state",
         microseconds([&] { JsonDocument().parse(schema.toJson(state)); }), "microseconds");
  report(
      fmt::format("  report, {} ticks", ticks),
      runProgram(setting, "report entities.rply --force -o entities.html 2>/dev/null").cpuSeconds,
      "s");
}

}  // namespace

void oneField(const Setting& setting) {
  colonyFields(setting);
  entityFields(setting, Entities::Form::Table, "a packed table", setting.scaled(1200));
  entityFields(setting, Entities::Form::TaggedWithNames, "packed, with tags and names",
               setting.scaled(1200));
  entityFields(setting, Entities::Form::Text, "JSON text", setting.scaled(60));
}

}  // namespace replay::bench
