#pragma once

// The lobby's Protocol Buffers records, from patch 1.32 on.

#include <map>
#include <string>

#include "replay/bytes.h"

namespace replay::w3g {

/// Returns the players' full account names by id. Malformed records are skipped; an export writes
/// them back unchanged anyway.
std::map<int, std::string> accountNamesIn(Bytes profiles);
/// The same records with each account's name replaced by the alias of its id, and with no clans.
Buffer withoutIdentities(Bytes profiles, const std::map<int, std::string>& aliases);
/// Whether each record describes a player or a choice of skins, or else holds only numbers.
bool hasOnlyKnownRecords(Bytes profiles);

}  // namespace replay::w3g
