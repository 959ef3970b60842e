#pragma once

#include <functional>

#include "convert/anonymize/aliases.h"
#include "replay/convert.h"

namespace replay {

/// Knows where one game's replays hold people's names. Each format has its own.
class Scrubber {
 public:
  explicit Scrubber(AnonymizeReport& report) : report_(report) {}
  virtual ~Scrubber() = default;

  /// Learns the names, and cleans the config, the metadata and the start state. It is called first.
  /// The caller renames the sources.
  virtual void scrubHeader(Header& header) = 0;
  [[nodiscard]] virtual bool isChat(std::string_view /*kind*/) const { return false; }
  /// The new payload, if it has to change.
  virtual std::optional<Buffer> scrubCommand(std::string_view /*kind*/, Bytes /*payload*/) {
    return std::nullopt;
  }
  /// Returns whether to keep it. By default the names in a text are replaced, and other bytes are
  /// kept in doubt.
  virtual bool scrubAttachment(Attachment& attachment);

  /// Each adds to the report, once.
  void noteRemoved(const std::string& what);
  void noteDoubt(const std::string& where);

  Aliases aliases;

 private:
  AnonymizeReport& report_;
};

/// Is given a string and the key that it is under, and returns what takes its place.
using StringChange = std::function<std::string(std::string_view key, const std::string& text)>;
/// `json` with each string changed; nothing if none was. With `changeKey`, keys are changed too.
/// Throws Error if it is not JSON.
std::optional<std::string> withStringsChanged(std::string_view json, const StringChange& change,
                                              const StringChange& changeKey = {});

/// For a game with no format of its own. `sources` are all that the replay ever has.
std::unique_ptr<Scrubber> scrubberForOwnGame(AnonymizeReport& report,
                                             std::span<const std::string> sources);

}  // namespace replay
