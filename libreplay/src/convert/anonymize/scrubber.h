#pragma once

#include "convert/anonymize/aliases.h"
#include "convert/attachments.h"
#include "convert/format.h"
#include "convert/text_lines.h"

namespace replay {

/// Knows where one game's replays hold people's names, and which of their texts are the game's
/// own. Each format has its own. Any text that it does not vouch for is free text.
class Scrubber {
 public:
  /// What a place may hold, and still be taken for the game's own.
  enum class Shape {
    Word,   ///< No blanks, as in `units/germ/house`.
    Title,  ///< The name of a map, a ROM or an emulator.
  };
  enum class Fate { Dropped, Harmless, Unknown };

  explicit Scrubber(AnonymizeReport& report) : report_(report) {}
  virtual ~Scrubber() = default;

  /// Learns the names, and cleans what it knows in the config and the metadata. It is called first.
  virtual void scrubHeader(Header& header) = 0;
  [[nodiscard]] virtual bool isChat(std::string_view /*kind*/) const { return false; }
  /// May clean the attachment. `metadata` is what the anonymous replay keeps.
  virtual Fate scrubAttachment(Attachment& /*attachment*/, const Metadata& /*metadata*/) {
    return Fate::Unknown;
  }

  /// Adds to the report, once.
  void noteRemoved(const std::string& what);

  Aliases aliases;
  /// The places that hold the game's own texts. A path covers all below it.
  std::map<std::string, Shape, std::less<>> vocabulary;
  /// What replaces the metadata of these keys, unless the user keeps it.
  Metadata standIns;
  /// True for a game with no format of its own.
  bool isOwnGame = false;
  /// A higher number in a source's name may be that of an account.
  std::size_t lastSeat = 999;

 protected:
  /// Adds each of `names`, which blanks separate, to the vocabulary after `prefix`.
  void vouchFor(Shape shape, std::string_view prefix, std::string_view names);

 private:
  AnonymizeReport& report_;
};

/// Is given a string and the key that it is under, and returns what takes its place.
using StringChange = std::function<std::string(std::string_view key, const std::string& text)>;
/// `json` with each string changed; nothing if none was. Throws Error if it is not JSON.
std::optional<std::string> withStringsChanged(std::string_view json, const StringChange& change);

/// A layout for writeKeyValues() that holds only those lines of `layout` whose keys `metadata` has.
std::string layoutOfKeys(std::string_view layout, const Metadata& metadata);

/// For a game with no format of its own. `sources` are all that the replay ever has.
std::unique_ptr<Scrubber> scrubberForOwnGame(AnonymizeReport& report,
                                             std::span<const std::string> sources);

}  // namespace replay
