#include "record/listen_feed.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/commands.h"
#include "core/json_writer.h"
#include "core/text.h"
#include "hosts/token_listener.h"

namespace replay {
namespace {

using Seat = ListenOptions::Seat;

constexpr std::size_t mostConnections = 256;
/// Further lines wait for the next tick, so that no peer can slow the game.
constexpr int linesPerTick = 64;

[[noreturn]] void refuse(const Message& problem) { throw Error(ErrorCode::BadInput, problem); }

}  // namespace

void ListenOptions::addSeat(const std::string& text) {
  const std::size_t equals = text.find('=');
  Seat seat{text.substr(0, equals), equals == std::string::npos ? "" : text.substr(equals + 1)};
  if (seat.source.empty() || equals + 1 == text.size()) {
    refuse("a name or a token is empty; write NAME, or NAME=TOKEN");
  }
  for (const Seat& other : seats) {
    if (other.source == seat.source || (!seat.token.empty() && other.token == seat.token)) {
      refuse("two peers share a name or a token; give each its own");
    }
  }
  seats.push_back(std::move(seat));
}

ListenFeed::ListenFeed(const ListenOptions& options, Schema commandSchema,
                       std::span<const std::string> takenSources,
                       const std::function<void(const Message&)>& note)
    : listener_(options.address.value_or(os::Address())),
      seats_(options.seats),
      schema_(std::move(commandSchema)) {
  if (seats_.empty()) seats_.push_back({"p1"});
  for (Seat& seat : seats_) {
    if (std::ranges::find(takenSources, seat.source) != takenSources.end()) {
      refuse(fmt::format("an AI plays as \"{}\"; give ", seat.source) + Remedy::Peer +
             " another name");
    }
    if (!seat.token.empty()) continue;
    seat.token = newToken();
    note(fmt::format("the token of {} is {}", seat.source, seat.token));
  }
  note("listening at tcp://" + listener_.address().text());
}

void ListenFeed::acceptPeers() {
  for (int accepted = 0; accepted < linesPerTick; ++accepted) {
    std::optional<os::Socket> socket = listener_.accept();
    if (!socket) return;
    peers_.push_back({PeerConnection(std::move(*socket))});
    // Those who never show a token must not keep the others out.
    if (peers_.size() > mostConnections) {
      peers_.erase(std::ranges::find(peers_, nullptr, &Peer::seat));
    }
  }
}

void ListenFeed::beforeTick(NextTick& next) {
  acceptPeers();
  for (Peer& peer : peers_) {
    for (int taken = 0; taken < linesPerTick; ++taken) {
      const std::optional<PeerConnection::Line> line = peer.connection.nextLine();
      if (!line) break;
      try {
        takeLine(peer, *line, next);
      } catch (const Error& error) {
        peer.answers.push_back({line->number, error.what()});
        if (peer.seat == nullptr) peer.connection.dismiss();
      }
    }
  }
}

void ListenFeed::takeLine(Peer& peer, const PeerConnection::Line& line, NextTick& next) {
  if (!line.text) refuse("the line is past the limit of 64 KiB; send one command to a line");
  if (line.text->find_first_not_of(" \t\r") == std::string::npos) return;
  const Json& json = document_.parse(*line.text).asObject();
  if (peer.seat == nullptr) {
    peer.seat = &seatFor(json);
    peer.answers.push_back({line.number});
    return;
  }
  // A tick and a rejection are let through, so that `inspect --commands --json` can be sent as is.
  json.expectKeys({"tick", "source", "command", "rejected"});
  const Json* source = json.find("source");
  if (source != nullptr && source->asExactText() != peer.seat->source) {
    source->fail(fmt::format("this token acts as \"{}\" only; leave it out", peer.seat->source));
  }
  const Buffer payload = schema_.fromJson(json.get("command").raw());
  peer.answers.push_back({.line = line.number, .command = next.add(peer.seat->source, payload)});
}

const Seat& ListenFeed::seatFor(const Json& line) const {
  const Json* token = line.find("token");
  if (token == nullptr)
    refuse(R"(there is no token; connect again, and send {"token":"..."} first)");
  for (const Seat& seat : seats_) {
    if (isToken(token->asString(), seat.token)) return seat;
  }
  refuse("the token is wrong; ask whoever records the game for yours");
}

void ListenFeed::afterTick(Recorder& recorder, const StepOutput& output) {
  const TickRecord outcome{.tick = recorder.nextTick() - 1, .rejections = output.rejections};
  JsonWriter out;
  for (Peer& peer : peers_) {
    for (const Answer& answer : std::exchange(peer.answers, {})) {
      out.clear();
      out.beginObject().member("line", answer.line);
      if (!answer.error.empty()) {
        out.member("error", answer.error);
      } else {
        out.member("tick", outcome.tick).member("source", peer.seat->source);
      }
      const std::string* reason = answer.command ? rejectionOf(outcome, *answer.command) : nullptr;
      if (reason != nullptr) out.member("rejected", *reason);
      peer.connection.reply(out.endObject().endLine().text());
    }
  }
  peers_.remove_if([](Peer& peer) { return !peer.connection.flush(); });
}

}  // namespace replay
