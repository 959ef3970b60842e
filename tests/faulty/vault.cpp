#include "vault.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <csignal>
#include <ctime>
#include <thread>
#include <utility>

#include "gameplay/hash.h"
#include "gameplay/random.h"
#include "os/process.h"
#include "replay/capnp.h"
#include "replay/error.h"
#include "vault.capnp.h"

namespace replay::vault {
namespace {

using namespace std::chrono_literals;
using gameplay::mix;
using std::this_thread::sleep_for;
using Wire = schema::Command::Wire;

constexpr std::uint32_t payInterval = 100;
constexpr std::uint32_t lockDelay = 100;
constexpr std::size_t mostGuards = 16;

const std::uint64_t salt = os::ownProcessId();
int instances = 0;

void crash() {
#ifdef _WIN32
  // There, raising the signal would be a plain exit.
  volatile int* volatile nowhere = nullptr;
  *nowhere = 1;
#else
  // A sanitizer's handler would turn the signal into an exit.
  std::signal(SIGSEGV, SIG_DFL);
  std::raise(SIGSEGV);
#endif
}

struct Guard {
  std::uint8_t id = 0;
  std::int32_t x = 0;
  std::uint16_t wage = 0;
};

class Foreman final : public Ai {
 public:
  explicit Foreman(std::uint64_t seed) : random_{seed} {}

  void propose(Tick /*tick*/, std::vector<Buffer>& payloads) override {
    if (!random_.oneIn(8)) return;
    capnp::MallocMessageBuilder message(16);
    auto command = message.initRoot<schema::Command>();
    if (random_.oneIn(6)) {
      command.initHire().setWage(random_.between(10, 60));
    } else if (random_.oneIn(8)) {
      command.initFire().setUnit(random_.between(1, 12));
    } else {
      auto move = command.initMove();
      move.setUnit(random_.between(1, 12));
      move.setSteps(static_cast<std::int8_t>(random_.between(-3, 3)));
    }
    payloads.push_back(encode(message));
  }

 private:
  gameplay::Random random_;
};

class Vault final : public Model {
 public:
  explicit Vault(Fault fault) : fault_(fault) {
    if (is(Fault::Single) && ++instances > 1) std::abort();
  }
  Vault(const Vault&) = delete;
  Vault& operator=(const Vault&) = delete;
  ~Vault() override { instances -= is(Fault::Single) ? 1 : 0; }

  [[nodiscard]] ModelInfo info() const override {
    static const ModelInfo info{.name = "vault",
                                .version = "1",
                                .commandSchema = schemaOf<schema::Command>(),
                                .stateSchema = schemaOf<schema::State>()};
    ModelInfo own = info;
    if (is(Fault::Modded)) own.content = "hard mode";
    return own;
  }

  void start(std::uint64_t seed, std::string_view /*config*/) override {
    if (is(Fault::SlowStart)) sleep_for(30ms);
    const std::uint32_t bonus = is(Fault::Leftover) ? numbers_.bonus : 0;
    numbers_ = {.gold = 10'000, .luck = seed, .bonus = bonus};
    guards_.clear();
    wages_.reset();
  }

  void step(const StepInput& input, StepOutput& output) override {
    ++numbers_.age;
    if (is(Fault::SlowTick) && input.tick == Tick{5} && !input.commands.empty()) {
      sleep_for(3500ms);
      output.brokenInvariant = "it was slow";
    }
    if (is(Fault::Healing) || is(Fault::HealingStrict))
      numbers_.gold += input.tick == Tick{120} ? 1 : input.tick == Tick{124} ? -1 : 0;
    for (std::uint32_t position = 0; position < input.commands.size(); ++position) {
      if (is(Fault::SourceIds)) numbers_.luck += input.commands[position].source;
      const Decoded<schema::Command> command(input.commands[position].payload);
      if (const char* reason = apply(*command, output))
        output.rejections.push_back({position, reason});
    }
    if (numbers_.age % payInterval == 0) pay(output);
    if (!is(Fault::Parts) && !is(Fault::PartsOffByOne)) return;
    output.hashes.push_back({"treasury", {static_cast<std::uint8_t>(numbers_.gold)}});
    output.hashes.push_back({"staff", {static_cast<std::uint8_t>(guards_.size())}});
  }

  std::uint64_t hash() override {
    const Numbers& n = numbers_;
    const float heat = is(Fault::UnhashedHeat) || is(Fault::UnhashedRounding) ? 0 : n.heat;
    std::uint64_t hash = mix(mix(n.age, n.gold), mix(n.luck, std::bit_cast<std::uint32_t>(heat)));
    hash = mix(hash, mix(mix(n.hired, savedBonus()), mix(n.dialedAt, n.cutAt)));
    for (const auto& guard : guards_)
      hash = mix(hash, mix(guard->id << 16 | guard->wage, guard->x));
    return hash;
  }

  std::optional<Buffer> save() override {
    return is(Fault::NoSave) || is(Fault::ViewOnly) ? std::nullopt : std::optional(encodeState());
  }
  std::optional<Buffer> view() override {
    return is(Fault::ViewOnly) ? std::optional(encodeState()) : std::nullopt;
  }
  [[nodiscard]] bool loadsExactly() const override { return !is(Fault::Inexact); }

  [[nodiscard]] Buffer encodeState() const {
    while (is(Fault::HangInSave) && numbers_.age > 0) sleep_for(1h);
    capnp::MallocMessageBuilder message(64);
    auto state = message.initRoot<schema::State>();
    state.setAge(numbers_.age);
    state.setGold(numbers_.gold);
    state.setLuck(numbers_.luck);
    state.setHeat(numbers_.heat);
    state.setHired(numbers_.hired);
    state.setBonus(savedBonus());
    state.setDialedAt(is(Fault::UnsavedLock) ? 0 : numbers_.dialedAt);
    state.setCutAt(numbers_.cutAt);
    auto guards = state.initGuards(guards_.size());
    for (unsigned index = 0; index < guards.size(); ++index) {
      guards[index].setId(guards_[index]->id);
      guards[index].setX(guards_[index]->x);
      guards[index].setWage(guards_[index]->wage);
    }
    return encode(message);
  }

  bool load(Bytes save) override {
    const Decoded<schema::State> state(save);
    numbers_ = {state->getAge(),   state->getGold(),  state->getLuck(),     state->getHeat(),
                state->getHired(), state->getBonus(), state->getDialedAt(), state->getCutAt()};
    guards_.clear();
    for (const auto guard : state->getGuards()) {
      guards_.push_back(
          std::make_unique<Guard>(Guard{guard.getId(), guard.getX(), guard.getWage()}));
    }
    if (!is(Fault::StaleCache)) wages_.reset();
    return true;
  }

  std::unique_ptr<Ai> createAi(const AiOptions& options) override {
    return std::make_unique<Foreman>(options.seed);
  }

 private:
  struct Numbers {
    std::uint32_t age = 0;
    std::int64_t gold = 0;
    std::uint64_t luck = 0;
    float heat = 0;
    std::uint8_t hired = 0;
    std::uint32_t bonus = 0;
    std::uint32_t dialedAt = 0;
    std::uint32_t cutAt = 0;
  };

  [[nodiscard]] bool is(Fault fault) const { return fault_ == fault; }
  [[nodiscard]] std::uint32_t savedBonus() const {
    return is(Fault::Unsaved) || is(Fault::Inexact) ? 0 : numbers_.bonus;
  }
  [[nodiscard]] bool isLongAfter(std::uint32_t age) const {
    return age != 0 && numbers_.age - age >= lockDelay;
  }
  auto find(std::uint8_t id) {
    return std::ranges::find_if(guards_, [&](const auto& guard) { return guard->id == id; });
  }

  /// Why it is rejected; null if it is not.
  const char* apply(schema::Command::Reader command, StepOutput& output) {
    if (is(Fault::Picky) && numbers_.age % 10 != 0) return "not now";
    switch (command.which()) {
      case schema::Command::HIRE:
        return hire(command.getHire().getWage());
      case schema::Command::FIRE:
        return fire(command.getFire().getUnit(), output);
      case schema::Command::MOVE: {
        const auto guard = find(command.getMove().getUnit());
        if (guard == guards_.end()) return "there is no such guard";
        (*guard)->x += command.getMove().getSteps();
        break;
      }
      case schema::Command::DIAL: {
        const auto dial = command.getDial();
        if (dial.getWheel() == 3 && dial.getTo() == 7 && numbers_.dialedAt == 0) {
          numbers_.dialedAt = numbers_.age;
        }
        break;
      }
      case schema::Command::CUT:
        cut(command.getCut().getWire());
        break;
      case schema::Command::PULL:
        pull(command.getPull().getForce(), output);
        break;
      case schema::Command::NOTE:
        break;
    }
    return nullptr;
  }

  const char* hire(std::uint16_t wage) {
    if (guards_.size() == mostGuards || numbers_.hired == UINT8_MAX) return "there is no room";
    if ((is(Fault::Strict) || is(Fault::HealingStrict)) && wage > 40) return "that is too dear";
    guards_.push_back(std::make_unique<Guard>(Guard{++numbers_.hired, 0, wage}));
    numbers_.bonus += 5;
    if (wages_) *wages_ += wage;
    return nullptr;
  }

  const char* fire(std::uint8_t id, StepOutput& output) {
    const auto guard = find(id);
    if (guard == guards_.end()) {
      if (is(Fault::TwoLocks))
        output.brokenInvariant = "guard " + std::to_string(id) + " is a ghost";
      return "there is no such guard";
    }
    if (wages_) *wages_ -= (*guard)->wage;
    guards_.erase(guard);
    numbers_.gold -=
        is(Fault::OffByOne) || is(Fault::PartsOffByOne) || is(Fault::LateCrash) ? 11 : 10;
    return nullptr;
  }

  void cut(Wire wire) {
    numbers_.heat += 0.1F;
    if (is(Fault::Rounding) || is(Fault::UnhashedRounding))
      numbers_.heat = std::nextafter(numbers_.heat, INFINITY);
    if (wire == Wire::GREEN && isLongAfter(numbers_.dialedAt) && numbers_.cutAt == 0) {
      numbers_.cutAt = numbers_.age;
    }
    if (wire != Wire::BLACK || guards_.size() < 2) return;
    if (is(Fault::Crash) || is(Fault::LateCrash)) crash();
    if (is(Fault::Throw)) throw std::out_of_range("no such wire");
    while (is(Fault::Hang)) sleep_for(1h);
  }

  void pull(std::int16_t force, StepOutput& output) {
    std::uint64_t drawn = force;
    if (is(Fault::Clock)) drawn += std::chrono::system_clock::now().time_since_epoch().count();
    if (is(Fault::CoarseClock)) drawn += std::time(nullptr);
    if (is(Fault::Salted)) drawn += salt;
    numbers_.luck = mix(numbers_.luck, drawn);
    const bool hasLock = is(Fault::Lock) || is(Fault::TwoLocks) || is(Fault::UnsavedLock);
    if (hasLock && force < 0 && isLongAfter(numbers_.cutAt)) {
      output.brokenInvariant =
          "the vault is open with " + std::to_string(numbers_.gold) + " gold in it";
    }
  }

  void pay(StepOutput& output) {
    std::vector<const Guard*> queue;
    std::int64_t wages = 0;
    for (const auto& guard : guards_) {
      queue.push_back(guard.get());
      wages += guard->wage;
    }
    if (is(Fault::AddressOrder)) std::ranges::sort(queue);
    for (const Guard* guard : queue) numbers_.luck = mix(numbers_.luck, guard->id);
    if (!wages_) wages_ = wages;
    const bool wasRich = numbers_.gold >= 9'900;
    numbers_.gold -= *wages_ + std::exchange(numbers_.bonus, 0);
    if (wasRich && numbers_.gold < 9'900) output.markers.emplace_back("poorer");
  }

  Fault fault_;
  Numbers numbers_;
  std::vector<std::unique_ptr<Guard>> guards_;
  std::optional<std::int64_t> wages_;
};

}  // namespace

std::unique_ptr<Model> createVault(Fault fault) { return std::make_unique<Vault>(fault); }

}  // namespace replay::vault
