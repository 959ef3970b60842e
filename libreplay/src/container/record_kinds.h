#pragma once

// The kinds of record that a tick holds besides its commands. Code that deals with all of them
// loops over this table. It names the kinds that it treats specially, and does something safe with
// the others.
//
// A new kind needs a member of TickRecord, a BlockType, and here a member of OwnedRecords, a row
// and a place in RecordKinds.

#include <array>
#include <tuple>

#include "container/block.h"
#include "core/json.h"
#include "core/json_writer.h"
#include "replay/records.h"

namespace replay {

/// The members of a TickBuffer that match those of a TickRecord.
struct OwnedRecords {
  std::vector<std::string> joined;
  std::vector<Rejection> rejections;
  std::optional<std::uint32_t> microseconds;
  std::vector<Marker> markers;
  std::vector<Attachment> attachments;
  std::optional<Keyframe> keyframe;
  std::optional<Buffer> history;
  std::optional<Buffer> rollbacks;
};

namespace kind {

/// Where a kind's records come from.
enum Role {
  Input,     ///< They are authored, and the game is given them with the commands.
  Authored,  ///< People and their tools make them, so no rewrite may lose one.
  Derived,   ///< The game gives them, so they no longer hold once the input has changed.
  Either,    ///< A record is derived if its `byModel` is set, and otherwise authored.
};

struct Facts {
  std::string_view name;  ///< That of the member of TickRecord.
  std::string_view noun;  ///< What a message calls one record.
  BlockType block;
  Role role;
  bool dependsOnTickBefore = false;
};

template <typename T>
std::span<const T> asSpan(std::span<const T> records) {
  return records;
}
template <typename T>
std::span<const T> asSpan(const T* record) {
  return {record, record != nullptr ? 1U : 0U};
}
template <typename T>
std::span<const T> asSpan(const std::optional<T>& record) {
  return asSpan(record ? &*record : nullptr);
}

/// The base of a row, with the members of TickRecord and OwnedRecords that hold its records.
///
/// A row has its `facts` and the `keys` of its line in the text form, of which the first tells the
/// kind. It has write() and read() for that line, unless the text form needs more than the record.
/// A kind with a block of its own stores an entry for each tick, and has pack() and unpack().
template <auto viewedMember, auto ownedMember = nullptr>
struct Row {
  static constexpr auto viewed = viewedMember;
  static constexpr auto owned = ownedMember;

  /// The records of this kind in `tick`.
  static auto in(const TickRecord& tick) { return asSpan(tick.*viewed); }
  using Record = typename decltype(asSpan(TickRecord().*viewed))::value_type;
};

struct Joins : Row<&TickRecord::joined, &OwnedRecords::joined> {
  static constexpr Facts facts{"joined", "a new source", BlockType::Sources, Input};
  static constexpr std::array keys{"join"};
  static void write(JsonWriter& out, const std::string& name) { out.key("join").exactText(name); }
};

struct TickLengths : Row<&TickRecord::microseconds, &OwnedRecords::microseconds> {
  static constexpr Facts facts{"microseconds", "a tick length", BlockType::Notes, Input};
  static constexpr std::array keys{"microseconds"};
  static void write(JsonWriter& out, std::uint32_t length) { out.member("microseconds", length); }
  static std::uint32_t read(const Json& line) {
    return line.get("microseconds").asUnsigned(UINT32_MAX - 1);
  }
};

/// In the text form, a rejection is a member of its command's line.
struct Rejections : Row<&TickRecord::rejections, &OwnedRecords::rejections> {
  static constexpr Facts facts{"rejections", "a rejection", BlockType::Notes, Derived};
  static constexpr std::array keys{"rejected"};
};

/// A hash with a span covers the ticks before its own. A TickBuffer keeps hashes with its commands.
struct Hashes : Row<&TickRecord::hashes> {
  static constexpr Facts facts{"hashes", "a hash", BlockType::Hashes, Derived, true};
  static constexpr std::array keys{"hash", "channel", "span", "byModel"};
};

struct Markers : Row<&TickRecord::markers, &OwnedRecords::markers> {
  static constexpr Facts facts{"markers", "the marker", BlockType::Notes, Either};
  static constexpr std::array keys{"marker", "byModel"};
  static void write(JsonWriter& out, const Marker& marker) {
    out.key("marker").exactText(marker.name);
    if (marker.byModel) out.member("byModel", true);
  }
  static Marker read(const Json& line) {
    const Json* byModel = line.find("byModel");
    return {line.get("marker").asExactText(), byModel != nullptr && byModel->asBool()};
  }
};

struct Attachments : Row<&TickRecord::attachments, &OwnedRecords::attachments> {
  static constexpr Facts facts{"attachments", "the attachment", BlockType::Notes, Authored};
  static constexpr std::array keys{"attachment", "data"};
  static void write(JsonWriter& out, const Attachment& attachment) {
    out.key("attachment").exactText(attachment.name).key("data").base64(attachment.data);
  }
  static Attachment read(const Json& line) {
    return {line.get("attachment").asExactText(), line.get("data").asBase64()};
  }
};

/// The base of a row whose record is an entry's bytes.
struct WholeEntry {
  /// Appends a tick's entry to `block`.
  static void pack(std::span<const Bytes> records, Buffer& block) {
    block.insert(block.end(), records[0].begin(), records[0].end());
  }
  /// Calls `add` with each record in a tick's entry. A record may borrow from the entry.
  static void unpack(Bytes entry, auto add) { add(entry); }
};

struct History : Row<&TickRecord::history, &OwnedRecords::history>, WholeEntry {
  static constexpr Facts facts{"history", "history", BlockType::History, Derived, true};
  static constexpr std::array keys{"history"};
  static void write(JsonWriter& out, Bytes entry) { out.key("history").base64(entry); }
  static Buffer read(const Json& line) { return line.get("history").asBase64(); }
};

/// See container/rollbacks.h.
struct Rollbacks : Row<&TickRecord::rollbacks, &OwnedRecords::rollbacks>, WholeEntry {
  static constexpr Facts facts{"rollbacks", "a rollback", BlockType::Rollbacks, Authored};
  static constexpr std::array keys{"rollbacks"};
  static void write(JsonWriter& out, Bytes entry) { out.key("rollbacks").base64(entry); }
  static Buffer read(const Json& line) { return line.get("rollbacks").asBase64(); }
};

struct Keyframes : Row<&TickRecord::keyframe, &OwnedRecords::keyframe> {
  static constexpr Facts facts{"keyframe", "a keyframe", BlockType::Keyframe, Derived};
  static constexpr std::array keys{"keyframe", "view"};
  static void write(JsonWriter& out, const Keyframe& keyframe) {
    keyframe.canResume ? out.key("keyframe").base64(keyframe.save) : out.key("keyframe").null();
    if (keyframe.view) out.key("view").base64(*keyframe.view);
  }
  static Keyframe read(const Json& line) {
    const Json& save = line.get("keyframe");
    const Json* view = line.find("view");
    const bool canResume = view == nullptr || !save.is(Json::Type::Null);
    return {canResume ? save.asBase64() : Buffer(),
            view != nullptr ? std::optional(view->asBase64()) : std::nullopt, canResume};
  }
};

}  // namespace kind

/// The kinds are in the order of a tick's lines and blocks. The keyframe has to stay last, since it
/// tells a reader that the tick is complete.
using RecordKinds =
    std::tuple<kind::Joins, kind::TickLengths, kind::Rejections, kind::Hashes, kind::Markers,
               kind::Attachments, kind::History, kind::Rollbacks, kind::Keyframes>;

/// Calls `visit` with each kind in turn, except for those that are listed.
template <typename... Except>
constexpr void forEachKind(auto&& visit) {
  const auto visitUnlisted = [&]<typename Kind>(Kind each) {
    if constexpr (!(std::same_as<Kind, Except> || ...)) visit(each);
  };
  std::apply([&](auto... kinds) { (visitUnlisted(kinds), ...); }, RecordKinds());
}

/// Holds a `Slot<Kind>` for each kind.
template <template <typename> typename Slot, typename Kinds = RecordKinds>
struct ByKind;
template <template <typename> typename Slot, typename... Kinds>
struct ByKind<Slot, std::tuple<Kinds...>> : Slot<Kinds>... {
  template <typename Kind>
  Slot<Kind>& operator[](Kind /*which*/) {
    return *this;
  }
  template <typename Kind>
  const Slot<Kind>& operator[](Kind /*which*/) const {
    return *this;
  }
};

/// How many records of each kind some ticks have.
class RecordCounts {
 public:
  void add(const TickRecord& tick) {
    forEachKind([&](auto each) { counts_[each].value += std::ssize(each.in(tick)); });
  }
  [[nodiscard]] std::int64_t of(auto which) const { return counts_[which].value; }

 private:
  template <typename>
  struct Count {
    std::int64_t value = 0;
  };
  ByKind<Count> counts_;
};

template <typename Kind>
constexpr bool isDerived(const typename Kind::Record& record) {
  if constexpr (Kind::facts.role == kind::Either) return record.byModel;
  return Kind::facts.role == kind::Derived;
}

/// What a message calls a record, such as `a keyframe` or `the marker "boss"`.
template <typename Kind>
std::string describeRecord(const typename Kind::Record& record) {
  std::string words(Kind::facts.noun);
  if constexpr (requires { record.name; }) words += " \"" + record.name + '"';
  return words;
}

/// The text form of some records, as a JSON list.
template <typename Kind>
std::string textOfRecords(std::span<const typename Kind::Record> records) {
  JsonWriter out;
  out.beginArray();
  for (const auto& record : records) {
    Kind::write(out.beginObject(), record);
    out.endObject();
  }
  return out.endArray().text();
}

/// Calls `visit` with each kind whose block is a list of entries. The others have blocks with
/// layouts of their own, to which nothing can be added without older versions losing it unnoticed.
void forEachKindWithEntries(auto&& visit) {
  forEachKind<kind::Joins, kind::TickLengths, kind::Rejections, kind::Hashes, kind::Markers,
              kind::Attachments, kind::Keyframes>(visit);
}

}  // namespace replay
