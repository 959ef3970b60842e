#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace replay {

/// A step or a setting whose name depends on how the library is called. Overwrite, for example, is
/// a member of WriteOptions in C++, and `--force` in the `replay` program.
enum class Remedy {
  // Each of these is worded as an instruction.
  Overwrite,
  UseRecordedModel,
  NameModel,
  ForceModel,
  NameLibretroCore,  ///< The core's path follows it.
  AddContent,
  SetContent,  ///< A description of the ROM follows it.
  RaiseTimeout,
  RaiseStartTimeout,
  RaiseBudget,
  RaiseMaxExpansion,
  ReuseProcess,
  AcceptRejections,
  AcceptDivergence,
  AllowLoss,
  WriteCopy,
  CutByTicks,
  SetTicks,
  CopyEarlier,
  RecordWithoutAi,
  PlayWithoutAi,
  PlayAsScript,
  AddImportFolder,
  KeepPaths,
  NameOtherBuild,
  NameField,
  NameTick,
  // Each of these is worded as a noun.
  SetUp,
  AiCount,
  AiStyle,
  Peer,
  KeepLast,
  History,
  TestTimeout,
  OtherBuild,
  OtherBuildSetting,
  Suite,
  NoSuite,
  Mapping,
  InputFormat,
  OutputFormat,
  CommandSchema,
  JsonResults,
  AsPlayed,
  Mispredict,
};

/// One line for people, with the parts that a program may need kept as values. Join messages with
/// `+`, which keeps those values: `"it exists; " + Remedy::Overwrite`. Never parse the text.
struct Message {
  /// A remedy, and where its words are in `text`.
  struct Mention {
    Remedy remedy{};
    std::uint32_t start = 0;
    std::uint32_t size = 0;
  };
  /// Gives a caller's own words for a remedy, or nothing to keep the library's.
  using Wording = std::string_view (*)(Remedy);

  Message() = default;
  // NOLINTBEGIN(google-explicit-constructor): a message stands wherever text does.
  Message(std::string words) : text(std::move(words)) {}
  Message(std::string_view words) : text(words) {}
  Message(const char* words) : text(words) {}
  Message(Remedy remedy);
  operator const std::string&() const { return text; }
  // NOLINTEND(google-explicit-constructor)

  std::string text;  ///< The whole message, in the library's words.
  std::string file;  ///< The file that `text` names first, as "FILE: ". Empty if there is none.
  std::vector<Mention> remedies;  ///< In the order of the text.

  [[nodiscard]] bool empty() const { return text.empty(); }
  [[nodiscard]] const char* c_str() const { return text.c_str(); }  // NOLINT(*-identifier-naming)

  /// The same message with `name` as its file, unless that is its file already.
  [[nodiscard]] Message about(const std::string& name) const;
  [[nodiscard]] Message withoutFile() const;
  [[nodiscard]] Message reworded(Wording wording) const;

  Message& operator+=(const Message& more);
  friend Message operator+(Message first, const Message& second) { return first += second; }
  friend bool operator==(const Message& a, const Message& b) { return a.text == b.text; }
  friend std::ostream& operator<<(std::ostream& out, const Message& message);
};

inline Message operator+(Message first, Remedy remedy) { return first += remedy; }

}  // namespace replay
