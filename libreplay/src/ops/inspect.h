#pragma once

// Sums up a replay, or searches its commands. Neither runs a game.

#include "convert/w3g/players.h"
#include "core/members.h"
#include "edit/summary.h"
#include "replay/crash.h"
#include "replay/reader.h"

namespace replay {

struct InspectRequest {
  Selection selection;
  TickOrTime from;  ///< These two replace the selection's ticks.
  TickOrTime to;

  // The rest is for searchCommands().
  bool stopsAtMatch = false;
  /// If set, it is given each command that is selected.
  std::function<void(const TickRecord&, std::size_t position, const std::string& source)> onMatch;
  /// If set, it is called after a tick's last match. A live replay may then keep the search
  /// waiting.
  std::function<void()> afterMatches;
};

struct InspectResult : Summary {
  Header header;
  std::map<std::string, std::string> details;  ///< See detailsOf().
  std::vector<w3g::Player> players;
  bool complete = true;
  std::optional<Crash> crash;
  std::optional<Crash> survivedCrash;
  std::optional<std::string> formatVersion;  ///< Only a .rply file has this and the next.
  std::map<std::string, std::uint64_t> bytesByContent;

  /// Fills those two in, from a reader that is at its end.
  void addFactsOf(const Reader& file);
  /// Calls `visit` with the name and the number of each other kind of record that the replay has.
  void forEachOtherKind(const std::function<void(std::string_view, std::int64_t)>& visit) const;
};

struct SearchResult {
  std::int64_t matches = 0;
  ExpressionCheck expression;
  bool complete = true;  ///< False if the search came to where the replay is cut off.
  std::optional<Tick> firstPredictedMatch;
};

/// Both throw Error for a damaged replay, and BadInput for a selection that does not fit it.
InspectResult inspectReplay(RecordReader& replay, const InspectRequest& request = {});
SearchResult searchCommands(RecordReader& replay, const InspectRequest& request);

void listMembers(Members& members, const Summary::Source& source);
void listMembers(Members& members, const Summary::TimedMarker& timed);
void listMembers(Members& members, const Summary::Moment& moment);
void listMembers(Members& members, const InspectResult& result);

namespace w3g {
void listMembers(Members& members, const Player& player);
}

}  // namespace replay
