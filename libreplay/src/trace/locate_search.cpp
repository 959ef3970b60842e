#include "trace/locate_search.h"

#include <algorithm>
#include <bit>
#include <set>

#include "core/field_path.h"
#include "fields/rows.h"
#include "sim/states.h"
#include "trace/locate_clues.h"

namespace replay {
namespace {

using namespace std::chrono_literals;

class FieldSearch {
 public:
  FieldSearch(Model& model, os::ProcessCopier& copier, const GameMoment& now,
              const GameMoment& other, const FieldAddresses& hints, FieldAddresses& result)
      : model_(model),
        copier_(copier),
        memory_(now.memory),
        otherMemory_(other.memory),
        hints_(hints),
        result_(result),
        state_(schema_, *now.state) {
    findUsedMemory();
    if (!other.state) return;
    otherState_.emplace(schema_, *other.state);
    changedWords_ = memory_.wordsThatDiffer(usedBlocks_, otherMemory_);
  }

  void run() {
    const std::vector<FieldAddress> wanted = std::exchange(result_.fields, {});
    std::vector<std::vector<Goal>> goals(wanted.size());
    for (std::size_t index = 0; index < wanted.size(); ++index) {
      if (wanted[index].size == 0) goals[index] = goalsOf(wanted[index]);
    }
    // The paths take turns, so that a large object does not use up the others' trials.
    for (std::size_t turn = 0; turn < mostScalarsOfPath; ++turn) {
      for (std::vector<Goal>& each : goals) {
        if (turn < each.size()) find(each[turn]);
      }
    }
    for (std::size_t index = 0; index < wanted.size(); ++index) {
      if (wanted[index].size != 0) result_.fields.push_back(wanted[index]);
      for (const Goal& goal : goals[index]) result_.fields.push_back(goal.field);
    }
  }

 private:
  using Type = FieldAddress::Type;
  using Clock = std::chrono::steady_clock;

  static constexpr std::size_t mostScalarsOfPath = 32;
  // Counting trials, and not time, gives both builds the same fields on a busy machine.
  static constexpr int mostTrials = 400;
  static constexpr int mostTrialsOfStep = 40;
  static constexpr auto longestSearch = 3s;

  struct Goal {
    StateScalar scalar;
    FieldAddress field;
    std::string value;
    std::optional<std::string> otherValue;
    std::optional<ShownNumber> number;
    bool isAsked = false;  ///< It is not merely a part of what was asked for.

    [[nodiscard]] bool changes() const { return otherValue && *otherValue != value; }
  };

  /// Other bits for a place.
  struct Change {
    std::uintptr_t address = 0;
    std::size_t size = 0;
    std::uint64_t bits = 0;
    bool isFloat = false;
    double score = 0;
  };

  /// A field can only be in a page that the game reads to give its state.
  void findUsedMemory() {
    const std::optional<std::string_view> answer = copier_.run(500ms, [&] {
      const std::vector<os::MemoryRange> ranges = os::memoryUsedBy([&] { viewOf(model_); });
      return std::string(reinterpret_cast<const char*>(ranges.data()),
                         std::span(ranges).size_bytes());
    });
    std::vector<os::MemoryRange> ranges{{0, UINTPTR_MAX}};
    if (answer) {
      ranges.resize(answer->size() / sizeof ranges[0]);
      answer->copy(reinterpret_cast<char*>(ranges.data()), answer->size());
    }
    usedBlocks_ = memory_.blocksIn(ranges);
  }

  std::vector<Goal> goalsOf(const FieldAddress& wanted) {
    std::vector<Goal> goals;
    for (StateScalar& scalar : state_.scalarsAt(wanted.path, mostScalarsOfPath)) {
      // Changing the id that a path selects by makes the object vanish.
      if (scalar.path.ends_with("].id") && scalar.path != wanted.path) continue;
      Goal& goal = goals.emplace_back(Goal{scalar, {wanted.asked, scalar.path}});
      goal.value = state_.valueOf(scalar).value_or("");
      if (otherState_) goal.otherValue = otherState_->valueOf(scalar);
      goal.number = ShownNumber::parse(goal.value);
      goal.isAsked = scalar.path.size() <= wanted.path.size();
    }
    // Those that are easy to find come first, and then lead to their neighbours.
    std::ranges::stable_sort(goals, std::greater(), [](const Goal& goal) {
      return std::tuple(goal.isAsked, goal.changes(),
                        goal.number ? std::abs(goal.number->real()) : -1);
    });
    return goals;
  }

  void find(Goal& goal) {
    const auto key = std::pair(goal.scalar.path, goal.scalar.isLength);
    if (const auto known = searched_.find(key); known != searched_.end()) {
      const std::size_t asked = goal.field.asked;
      (goal.field = known->second).asked = asked;
      return;
    }
    goal_ = &goal;
    if (trials_ < mostTrials && Clock::now() < deadline_) search();
    searched_.emplace(key, goal.field);
  }

  void search() {
    const Goal& goal = *goal_;
    clues_ = {};
    const std::string_view object = parentPathOf(goal.scalar.path);
    for (const auto& [key, field] : searched_) {
      if (field.size != 0 && parentPathOf(field.path) == object) clues_.addNeighbour(field.address);
    }
    const bool hasNeighbours = !clues_.best(1).empty();
    if (goal.number &&
        (tryHint() || (goal.changes() && tryNumbers(numbersIn(changedWords_), true))))
      return;
    if (goal.number && hasNeighbours && tryNumbers(numbersIn(wordsNearClues()), false)) return;
    // What is left costs a pass over all of the memory.
    const bool isRare = goal.number && std::abs(goal.number->real()) > 255;
    if (!goal.isAsked && !goal.changes() && (!goal.number || (hasNeighbours && !isRare))) return;
    clues_.addValues(memory_, usedBlocks_, state_.neighboursOf(goal.scalar.path));
    if (goal.changes() && tryChangedWords()) return;
    if (!goal.number) return tryText();
    tryNumbers(numbersIn(wordsToTry()), false);
  }

  // ---- Trials ----

  /// The goal's value after those changes. Nothing if the game then fails, or lacks the field.
  std::optional<std::string> valueAfter(std::span<const Change> changes) {
    ++trials_;
    if (!trialTime_) {
      // The first trial measures how long a trial takes that does not hang.
      const Clock::time_point start = Clock::now();
      trialTime_ = longestSearch;
      valueAfter({});
      trialTime_ = 20ms + 4 * std::chrono::ceil<std::chrono::microseconds>(Clock::now() - start);
    }
    const std::optional<std::string_view> value = copier_.run(*trialTime_, [&] {
      swapBits(changes, false);
      const Buffer state = viewOf(model_).value();
      // The schema's own names are in memory too, and a change to one is not the game's.
      swapBits(changes, true);
      return OpenState(schema_, state).valueOf(goal_->scalar).value();
    });
    return value ? std::optional<std::string>(*value) : std::nullopt;
  }

  /// It leaves alone a place that has been given other bits since, such as by an allocation.
  void swapBits(std::span<const Change> changes, bool isUndoing) const {
    for (const Change& change : changes) {
      std::pair bits(memory_.bitsAt(change.address, change.size), change.bits);
      if (isUndoing) std::swap(bits.first, bits.second);
      if (os::readBits(change.address, change.size) == bits.first)
        os::writeBits(change.address, change.size, bits.second);
    }
  }

  using Test = std::function<bool(const Change&, const std::string& value)>;

  /// Finds a change that gives the goal a value that passes `test`. It tries ever larger groups,
  /// the likeliest first, and halves one that makes any difference.
  std::optional<Change> findAmong(std::vector<Change> changes, const Test& test) {
    for (Change& change : changes) change.score *= 1 + clues_.scoreOf(change.address);
    std::ranges::stable_sort(changes, std::greater(), &Change::score);
    lastTrialOfStep_ = trials_ + mostTrialsOfStep;
    std::span<const Change> rest = changes;
    for (std::size_t count = 1; !rest.empty(); count *= 4) {
      count = std::min(count, rest.size());
      if (const std::optional<Change> found = findIn(rest.first(count), test)) return found;
      rest = rest.subspan(count);
    }
    return std::nullopt;
  }

  std::optional<Change> findIn(std::span<const Change> group, const Test& test) {
    if (trials_ >= lastTrialOfStep_ || Clock::now() > deadline_) return std::nullopt;
    const std::optional<std::string> value = valueAfter(group);
    if (value == goal_->value) return std::nullopt;
    if (group.size() == 1)
      return value && test(group[0], *value) ? std::optional(group[0]) : std::nullopt;
    const std::optional<Change> found = findIn(group.first(group.size() / 2), test);
    return found ? found : findIn(group.subspan(group.size() / 2), test);
  }

  void settle(std::uintptr_t address, std::size_t size, Type type) {
    goal_->field.address = address;
    goal_->field.size = size;
    goal_->field.type = type;
    for (std::size_t offset = 0; offset < std::min<std::size_t>(size, 8); ++offset)
      takenBytes_.insert(address + offset);
  }

  // ---- A number that is stored as it is shown ----

  [[nodiscard]] std::vector<std::uintptr_t> wordsNearClues() const {
    constexpr std::size_t mostClues = 24;
    constexpr std::size_t word = MemoryImage::wordBytes;
    std::set<std::uintptr_t> words;
    for (const std::uintptr_t clue : clues_.best(mostClues)) {
      for (std::uintptr_t at = (clue - Clues::reach) / word * word; at < clue + Clues::reach;
           at += word)
        if (!memory_.bytesAt(at, word).empty()) words.insert(at);
    }
    return {words.begin(), words.end()};
  }

  /// Zero is in too many places to try them all.
  [[nodiscard]] std::vector<std::uintptr_t> wordsToTry() const {
    constexpr std::size_t mostWords = 1 << 18;
    std::vector<std::uintptr_t> words;
    for (const MemoryImage::Block& block : usedBlocks_) {
      const Bytes bytes = memory_.bytesOf(block);
      for (std::size_t at = 0; at < bytes.size(); at += MemoryImage::wordBytes) {
        if (loadLittle<std::uint64_t>(&bytes[at]) != 0) words.push_back(block.start + at);
      }
      if (goal_->number->real() == 0 || words.size() > mostWords) return wordsNearClues();
    }
    return words;
  }

  [[nodiscard]] bool holdsNumber(std::uintptr_t address, bool isFloat, std::size_t size) const {
    return address % size == 0 &&
           goal_->number->isHeldBy(memory_.bitsAt(address, size), isFloat, size);
  }

  [[nodiscard]] std::size_t narrowestSize() const {
    const auto other = goal_->otherValue ? ShownNumber::parse(*goal_->otherValue) : std::nullopt;
    std::size_t size = 1;
    while (size < 8 &&
           (!goal_->number->bitsAs(false, size) || (other && !other->bitsAs(false, size))))
      size *= 2;
    return size;
  }

  [[nodiscard]] Change changeOfNumber(std::uintptr_t address, bool isFloat,
                                      std::size_t size) const {
    if (!isFloat) return {address, size, memory_.bitsAt(address, size) ^ 1};
    // The change must show in a state that rounds its floats.
    const double moved = goal_->number->real() * 0.5 + (goal_->number->isNegative() ? 1 : -1);
    return {address, size,
            size == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(moved))
                      : std::bit_cast<std::uint64_t>(moved),
            true};
  }

  /// Most integers have four bytes, and a number that is shown with no point is seldom a float.
  [[nodiscard]] double likelihoodOf(const Change& change) const {
    if (change.isFloat) return goal_->value.find_first_of(".e") == std::string::npos ? 0.2 : 2;
    if (change.size >= 4 || holdsNumber(change.address, false, 4)) return 1;
    return holdsNumber(change.address, false, 2) ? 0.3 : 0.15;
  }

  /// A change for each place in those words that holds the goal's number.
  [[nodiscard]] std::vector<Change> numbersIn(const std::vector<std::uintptr_t>& words) const {
    std::vector<Change> changes;
    const std::size_t narrowest = narrowestSize();
    for (const std::uintptr_t word : words) {
      const std::uint64_t bits = memory_.bitsAt(word, MemoryImage::wordBytes);
      for (const auto& [isFloat, size] :
           {std::pair(false, narrowest), {true, sizeof(float)}, {true, sizeof(double)}}) {
        for (std::size_t offset = 0; offset < MemoryImage::wordBytes; offset += size) {
          const std::uintptr_t address = word + offset;
          const std::uint64_t held = fields::extended(bits >> offset * 8, size * 8, false);
          if (!goal_->number->isHeldBy(held, isFloat, size) || takenBytes_.contains(address))
            continue;
          changes.push_back(changeOfNumber(address, isFloat, size));
          changes.back().score = likelihoodOf(changes.back());
        }
      }
    }
    return changes;
  }

  static bool showsNumber(const Change& change, const std::string& value) {
    const std::optional<ShownNumber> shown = ShownNumber::parse(value);
    return shown && shown->isHeldBy(change.bits, change.isFloat, change.size);
  }

  /// If `followsTick`, the place must also hold the goal's number on the other side of the tick.
  bool tryNumbers(std::vector<Change> changes, bool followsTick) {
    const auto other = goal_->otherValue ? ShownNumber::parse(*goal_->otherValue) : std::nullopt;
    for (Change& change : changes) {
      const std::uint64_t otherBits = otherMemory_.bitsAt(change.address, change.size);
      if (!other || other->isHeldBy(otherBits, change.isFloat, change.size)) continue;
      // The tick may have moved the object.
      change.score *= followsTick ? 0 : 0.1;
    }
    std::erase_if(changes, [&](const Change& change) {
      return change.score == 0 || (followsTick && !other);
    });
    const std::optional<Change> found = findAmong(std::move(changes), showsNumber);
    if (!found) return false;
    if (found->isFloat || goal_->number->isBool()) {
      settle(found->address, found->size, found->isFloat ? Type::Float : Type::Bool);
    } else {
      settleInteger(found->address, found->size);
    }
    return true;
  }

  /// Changing the highest bit of an integer shows both its size and whether it has a sign.
  void settleInteger(std::uintptr_t address, std::size_t narrowest) {
    const bool isRaw = schema_.encoding() == Schema::Encoding::Raw;
    for (std::size_t size = isRaw ? narrowest : 8; size >= narrowest; size /= 2) {
      if (!holdsNumber(address, false, size) || takenBytes_.contains(address + size - 1)) continue;
      const std::uint64_t highest = std::uint64_t{1} << (size * 8 - 1);
      const Change change{address, size, memory_.bitsAt(address, size) ^ highest};
      // A length that large would only make the copy crash.
      const auto value = goal_->scalar.isLength || isRaw ? std::nullopt : valueAfter({&change, 1});
      if (!value || !showsNumber(change, *value)) continue;
      const bool isSigned = goal_->number->isNegative() || ShownNumber::parse(*value)->isNegative();
      return settle(address, size, isSigned ? Type::Signed : Type::Unsigned);
    }
    const std::size_t size =
        !isRaw && goal_->scalar.isLength && narrowest < 4 && holdsNumber(address, false, 4)
            ? 4
            : narrowest;
    settle(address, size, goal_->number->isNegative() ? Type::Signed : Type::Unsigned);
  }

  /// Tries the place that the field had on the other side of the tick.
  bool tryHint() {
    const auto hint = std::ranges::find(hints_.fields, goal_->scalar.path, &FieldAddress::path);
    if (hint == hints_.fields.end() || hint->size == 0 || hint->size > 8 || hint->names)
      return false;
    const bool isFloat = hint->type == Type::Float;
    if (!holdsNumber(hint->address, isFloat, hint->size)) return false;
    if (!findAmong({changeOfNumber(hint->address, isFloat, hint->size)}, showsNumber)) return false;
    settle(hint->address, hint->size, hint->type);
    return true;
  }

  // ---- Any other value ----

  [[nodiscard]] bool isPointer(std::uint64_t bits) const {
    return !memory_.bytesAt(bits, 1).empty() || !otherMemory_.bytesAt(bits, 1).empty();
  }

  /// Whether a word with these bits, on the two sides of the tick, may point to the goal's end.
  [[nodiscard]] bool mayEndList(std::uint64_t bits, std::uint64_t otherBits) const {
    constexpr double largestElement = 4096;
    const double growth = goal_->number->real() - ShownNumber::parse(*goal_->otherValue)->real();
    const double stride = static_cast<double>(static_cast<std::int64_t>(bits - otherBits)) / growth;
    return stride >= 1 && stride <= largestElement && isPointer(std::min(bits, otherBits));
  }

  /// Finds the word that the tick changed, and whose other bits give the goal its other value. That
  /// may be an enum, a pointer, a flag or a scaled number.
  bool tryChangedWords() {
    std::vector<Change> changes;
    changes.reserve(changedWords_.size());
    const auto undo = [&](std::uintptr_t address, std::size_t size) {
      return Change{address, size, otherMemory_.bitsAt(address, size), false, 1};
    };
    for (const std::uintptr_t word : changedWords_) {
      Change& change = changes.emplace_back(undo(word, MemoryImage::wordBytes));
      if (goal_->scalar.isLength && mayEndList(memory_.bitsAt(word, change.size), change.bits))
        change.score = 1e3;
      for (const FieldAddress& hint : hints_.fields) {
        if (hint.path == goal_->scalar.path && hint.address - word < MemoryImage::wordBytes)
          change.score = 1e6;
      }
    }
    std::optional<Change> found =
        findAmong(std::move(changes), [&](const Change& /*change*/, const std::string& value) {
          return value == goal_->otherValue;
        });
    if (!found) return false;
    const bool holdsPointer =
        isPointer(found->bits) || isPointer(memory_.bitsAt(found->address, 8));
    for (std::size_t size = 4; !holdsPointer && size > 0 && found->size == size * 2; size /= 2) {
      for (const Change& half : {undo(found->address, size), undo(found->address + size, size)}) {
        if (half.bits != memory_.bitsAt(half.address, size) &&
            valueAfter({&half, 1}) == goal_->otherValue)
          found = half;
      }
    }
    settle(found->address, found->size, holdsPointer ? Type::Pointer : Type::Unsigned);
    goal_->field.names = result_.names.size();
    result_.names.push_back(
        {{std::to_string(memory_.bitsAt(found->address, found->size)), goal_->value},
         {std::to_string(found->bits), *goal_->otherValue}});
    return true;
  }

  void tryText() {
    JsonDocument document;
    const Json* json = document.tryParse(goal_->value);
    if (json == nullptr || !json->is(Json::Type::String) || json->asString().size() < 2) return;
    const std::string text(json->asString());
    std::string changed = text;
    changed[0] = text[0] == 'x' ? 'y' : 'x';
    std::vector<Change> changes;
    for (const auto& hits = findPatterns(memory_, usedBlocks_, {text});
         const std::uintptr_t address : hits[0])
      changes.push_back({address, 1, static_cast<std::uint8_t>(changed[0]), false, 1});
    const std::optional<Change> found =
        findAmong(std::move(changes), [&](const Change& /*change*/, const std::string& value) {
          return document.parse(value).numberText() == changed;
        });
    if (!found) return;
    const bool isEnded = memory_.bitsAt(found->address + text.size(), 1) == 0;
    settle(found->address, text.size() + (isEnded ? 1 : 0), Type::Text);
  }

  Model& model_;
  os::ProcessCopier& copier_;
  const MemoryImage& memory_;
  const MemoryImage& otherMemory_;
  const FieldAddresses& hints_;
  FieldAddresses& result_;
  Schema schema_ = model_.info().stateSchema;
  OpenState state_;
  std::optional<OpenState> otherState_;
  std::vector<MemoryImage::Block> usedBlocks_;
  std::vector<std::uintptr_t> changedWords_;

  std::map<std::pair<std::string, bool>, FieldAddress> searched_;
  std::set<std::uintptr_t> takenBytes_;  // Those of the fields that have been found.
  Goal* goal_ = nullptr;
  Clues clues_;

  int trials_ = 0;
  int lastTrialOfStep_ = 0;
  std::optional<std::chrono::microseconds> trialTime_;
  Clock::time_point deadline_ = Clock::now() + longestSearch;
};

}  // namespace

void searchForFields(Model& model, os::ProcessCopier& copier, const GameMoment& now,
                     const GameMoment& other, const FieldAddresses& hints, FieldAddresses& wanted) {
  FieldSearch(model, copier, now, other, hints, wanted).run();
}

}  // namespace replay
