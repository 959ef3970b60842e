// Fields of a state with no description, which are searched for in memory.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <filesystem>
#include <fstream>
#include <future>

#include "colony/colony.h"
#include "core/field_path.h"
#include "os/file.h"
#include "places.h"
#include "replay/reader.h"
#include "sim/simulation.h"
#include "sim/states.h"
#include "support/files.h"

namespace replay::test {
namespace {

using namespace testing;

/// A game whose state is whatever a function prints.
class PrintedGame final : public Model {
 public:
  explicit PrintedGame(std::function<std::string()> print, Schema schema = Schema::json())
      : print_(std::move(print)), schema_(std::move(schema)) {}

  [[nodiscard]] ModelInfo info() const override { return {.name = "game", .stateSchema = schema_}; }
  void start(std::uint64_t /*seed*/, std::string_view /*config*/) override {}
  void step(const StepInput& /*input*/, StepOutput& /*output*/) override {}
  std::uint64_t hash() override { return 0; }
  std::optional<Buffer> view() override { return toBuffer(asBytes(print_())); }

 private:
  std::function<std::string()> print_;
  Schema schema_;
};

class LocateBySearch : public Test {
 protected:
  struct Ship {
    int id = 0;
    std::int32_t cargo = 0;
    std::int64_t debt = 0;
    double course = 0;
    float speed = 0;
    std::int32_t depth = 0;  // In 256ths.
    std::uint16_t crew = 0;
    std::int8_t list = 0;
    std::uint8_t task = 0;
    bool isMoored = false;
    char name[11] = "Beagle";
    const Ship* escort = nullptr;
  };

  LocateBySearch() {
    ships.reserve(64);
    for (int id = 1; id <= 40; ++id) launch(id);
  }
  ~LocateBySearch() override { EXPECT_EQ(::waitpid(-1, nullptr, WNOHANG), -1); }

  Ship& launch(int id) {
    return ships.emplace_back(Ship{id, 0, -5000000000 - id, id / 7.0, 1.5F, 256, 40000, -1});
  }
  [[nodiscard]] std::string print() const {
    std::vector<std::string> all;
    all.reserve(ships.size());
    for (const Ship& ship : ships) {
      all.push_back(fmt::format(
          R"({{"id":{},"cargo":{},"debt":{},"course":{},"speed":{:.2f},"depth":{},"crew":{},)"
          R"("list":{},"task":"{}","isMoored":{},"name":"{:.10}","escort":{}}})",
          ship.id, ship.cargo, ship.debt, ship.course, ship.speed, ship.depth / 256.0, ship.crew,
          ship.list, ship.task == 0 ? "rest" : "sail", ship.isMoored, ship.name,
          ship.escort != nullptr ? std::to_string(ship.escort->id) : "null"));
    }
    return fmt::format(R"({{"ships":[{}],"double":{}}})", fmt::join(all, ","), ships[0].cargo * 2);
  }
  static std::vector<std::string> pathsOf(std::initializer_list<const char*> names) {
    std::vector<std::string> paths;
    for (const char* name : names) paths.push_back(fmt::format("ships[id=7].{}", name));
    return paths;
  }

  std::vector<Ship> ships;
  std::function<void()> beforeView = [] {};
  PrintedGame game{[this] { return beforeView(), print(); }};
};

TEST_F(LocateBySearch, FindsEachKindOfNumberAmongOthersThatChangeAlike) {
  const LocatedFields found = locateAround(
      game, pathsOf({"cargo", "debt", "course", "speed", "crew", "list", "isMoored"}), [&] {
        for (Ship& each : ships) {
          each = {each.id, 3, each.debt + 1, each.course * 3, 1 / 3.0F, 256, 39999, -2, 0, true};
        }
      });
  const Ship& ship = ships[6];
  EXPECT_THAT(found.places, ElementsAre(isAt("ships[id=7].cargo", ship.cargo, "3"),
                                        isAt("ships[id=7].debt", ship.debt, "-5000000006"),
                                        isAt("ships[id=7].course", ship.course, "3.0"),
                                        isAt("ships[id=7].speed", ship.speed, "0.33333334"),
                                        isAt("ships[id=7].crew", ship.crew, "39999"),
                                        isAt("ships[id=7].list", ship.list, "-2"),
                                        isAt("ships[id=7].isMoored", ship.isMoored, "true")));
  EXPECT_THAT(found.limits, IsEmpty());
  EXPECT_EQ(found.places.at(0).type, FieldPlace::Type::Signed);
  EXPECT_EQ(found.places.at(4).type, FieldPlace::Type::Unsigned);
}

TEST_F(LocateBySearch, FindsFieldsThatTheTickLeavesAlone) {
  const Ship& ship = ships[6];
  EXPECT_THAT(locateAround(game, pathsOf({"cargo", "speed", "list"}), [] {}).places,
              ElementsAre(isAt("ships[id=7].cargo", ship.cargo, "0"),
                          isAt("ships[id=7].speed", ship.speed, "1.5"),
                          isAt("ships[id=7].list", ship.list, "-1")));
  EXPECT_THAT(
      locateAround(game, pathsOf({"name"}), [] {}).places,
      ElementsAre(AllOf(Field(&FieldPlace::address, reinterpret_cast<std::uintptr_t>(ship.name)),
                        ResultOf(printed, R"("Beagle")"))));
}

TEST_F(LocateBySearch, FindsWhatIsNotStoredAsItIsShown) {
  Ship& ship = ships[6];
  ship.escort = ships.data();
  const LocatedFields found = locateAround(game, pathsOf({"task", "escort", "depth"}), [&] {
    ship.task = 1;
    ship.escort = &ships[20];
    ship.depth = 0x123480;
  });
  EXPECT_THAT(found.places, ElementsAre(isAt("ships[id=7].task", ship.task, R"("sail")"),
                                        isAt("ships[id=7].escort", ship.escort, "21"),
                                        isAt("ships[id=7].depth", ship.depth, "4660.5")));
}

TEST_F(LocateBySearch, FindsANewObjectAndItsListsLength) {
  const LocatedFields found = locateAround(game, {"ships[id=99]"}, [&] { launch(99); });
  const Ship& ship = ships.back();
  EXPECT_THAT(found.places, IsSupersetOf({isAt("ships[id=99].debt", ship.debt, "-5000000099"),
                                          isAt("ships[id=99].crew", ship.crew, "40000"),
                                          isAt("ships[id=99].cargo", ship.cargo, "0")}));
  EXPECT_THAT(found.places,
              Contains(AllOf(Field(&FieldPlace::path, "ships"), ResultOf(printed, "41"))));
}

TEST_F(LocateBySearch, FindsAnObjectOnBothSidesOfAMove) {
  const auto before = reinterpret_cast<std::uintptr_t>(&ships[6].debt);
  const LocatedFields found =
      locateAround(game, pathsOf({"debt"}), [&] { ships.erase(ships.begin()); });
  EXPECT_THAT(found.places, ElementsAre(Field(&FieldPlace::address, before),
                                        isAt("ships[id=7].debt", ships[5].debt, "-5000000007")));
}

TEST_F(LocateBySearch, SurvivesCopiesThatCrashOrHang) {
  beforeView = [&] {
    if (ships[3].cargo % 2 != 0) std::abort();
    while (static_cast<const volatile int&>(ships[4].cargo) % 2 != 0) continue;
  };
  const LocatedFields found = locateAround(game, pathsOf({"cargo"}), [&] {
    for (Ship& each : ships) each.cargo = 1000;
  });
  EXPECT_THAT(found.places, ElementsAre(isAt("ships[id=7].cargo", ships[6].cargo, "1000")));
}

TEST_F(LocateBySearch, ATickThatCrashesLeavesThePlacesFromBefore) {
  FieldLocator locator(game, pathsOf({"debt"}), [] { std::abort(); });
  EXPECT_THAT(locator.before().places,
              ElementsAre(isAt("ships[id=7].debt", ships[6].debt, "-5000000007")));
  EXPECT_EQ(locator.foresee([](const LocatedFields&) { return "played"; }), "");
}

TEST_F(LocateBySearch, ACopyLeavesTheGamesFilesAlone) {
  const TempFolder folder;
  const std::string path = folder / "log";
  const os::Descriptor log(::open(path.c_str(), O_WRONLY | O_CREAT, 0600));
  const os::Descriptor input(::open(path.c_str(), O_RDONLY));
  ASSERT_EQ(::write(log.number(), "ab", 2), 2);
  const LocatedFields found = locateAround(game, pathsOf({"cargo"}), [&] {
    if (::read(input.number(), &ships[6].cargo, 1) != 1 || ::write(log.number(), "c", 1) != 1)
      std::abort();
  });
  EXPECT_THAT(found.places, ElementsAre(isAt("ships[id=7].cargo", ships[6].cargo, "97")));
  EXPECT_EQ(os::readFile(path), "abc");
}

TEST_F(LocateBySearch, ACopyChangesNoFileByItsName) {
  const TempFolder folder;
  folder.write("old", "kept");
  const auto play = [&] {
    std::ofstream(folder / "log", std::ios::app) << "a tick";
    std::ofstream(folder / "next") << "a save";
    std::filesystem::rename(folder / "next", folder / "save");
    std::fstream old(folder / "old", std::ios::in | std::ios::out);
    ships[6].cargo = old.get();
    std::filesystem::remove(folder / "old");
  };
  FieldLocator locator(game, pathsOf({"cargo"}), play);
  EXPECT_EQ(locator.foresee([](const LocatedFields& after) { return printed(after.places.at(0)); }),
            "107");
  EXPECT_EQ(folder.read("old"), "kept");
  EXPECT_FALSE(std::filesystem::exists(folder / "log") || std::filesystem::exists(folder / "save"));
}

TEST_F(LocateBySearch, SaysWhyAFieldHasNoPlace) {
  const auto limitsOf = [&](const std::string& path) {
    return locateAround(game, {path}, [] {}).limits;
  };
  ships[0].cargo = 4321;
  EXPECT_THAT(limitsOf("double"),
              ElementsAre(StartsWith("No address was found for double: it is computed")));
  EXPECT_THAT(limitsOf("ships[id=77].crew"),
              ElementsAre(StartsWith("The state has no ships[id=77]")));
  EXPECT_THAT(limitsOf("ships[x"), ElementsAre(HasSubstr("is not a field's path")));

  void* shared = ::mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  EXPECT_THAT(limitsOf("ships[0].crew"),
              ElementsAre(HasSubstr("shares some with other processes")));
  ::munmap(shared, 1);

  std::promise<void> end;
  const auto worker = std::async(std::launch::async, [&] { end.get_future().wait(); });
  EXPECT_THAT(limitsOf("ships[0].crew"), ElementsAre(HasSubstr("several threads")));
  end.set_value();
}

TEST(LocateRawBytes, FindsThoseThatChangeAndThoseThatDoNot) {
  std::string memory(4096, '\0');
  for (std::size_t index = 0; index < 256; ++index)
    memory[index] = static_cast<char>(index * 7 % 5 + index / 9);
  PrintedGame game([&] { return memory; }, Schema());
  EXPECT_THAT(
      locateAround(game, {"bytes[0x01a2]", "bytes[0x0041]"}, [&] { memory[0x1a2] = 9; }).places,
      ElementsAre(isAt("bytes[0x01a2]", memory[0x1a2], "9"),
                  isAt("bytes[0x0041]", memory[0x41], "7")));
}

TEST(LocateInTheColony, FindsEveryScalarThatATickChanges) {
  const auto stateAfter = [](Tick tick, const auto& atLastTick) {
    const std::unique_ptr<Model> game = colony::factory().create();
    Reader reader(sourcePath("sample_replays/raid.rply"));
    Simulation simulation(reader, *game);
    simulation.start({});
    while (simulation.tick() < tick - 1) simulation.step(never);
    const TickRecord& record = *reader.next();
    atLastTick(*game, [&] {
      StepOutput output;
      game->step({tick, record.commands, reader.sources()}, output);
    });
    return viewOf(*game).value();
  };
  const Schema schema = colony::factory().create()->info().stateSchema;
  const auto justPlay = [](Model& /*game*/, const auto& play) { play(); };
  const Buffer before = stateAfter(Tick{299}, justPlay);
  const Buffer after = stateAfter(Tick{300}, justPlay);
  std::vector<FieldDifference> fields = compareValues({schema, before}, {schema, after}).listed;
  std::erase_if(
      fields, [](const FieldDifference& field) { return field.a == "null" || field.b == "null"; });
  ASSERT_GT(fields.size(), 12);
  fields.resize(12);

  EXPECT_EQ(after, stateAfter(Tick{300}, [&](Model& game, const auto& play) {
              std::vector<std::string> paths;
              paths.reserve(fields.size());
              for (const FieldDifference& field : fields) paths.push_back(field.path);
              const LocatedFields found = locateAround(game, paths, play);
              for (const FieldDifference& field : fields) {
                EXPECT_THAT(found.places, Contains(AllOf(Field(&FieldPlace::path, field.path),
                                                         ResultOf(printed, field.b))));
              }
            }));
}

}  // namespace
}  // namespace replay::test
