#pragma once

#include "replay/bytes.h"

namespace replay::fuzz {

/// The game's side of the line protocol, with the colony as the game.
void answerRequests(Bytes lines);
/// The program's side: a greeting, and then answers to steps.
void readAnswers(Bytes lines);
/// What a game prints. It is also read as its source, and as the names of its functions.
void readLog(Bytes text);
/// What a peer sends to `record --listen`, here over loopback.
void takeRemoteInput(Bytes lines);

}  // namespace replay::fuzz
