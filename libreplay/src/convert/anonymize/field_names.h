#pragma once

// What a key's words tell about it, and about its value.

#include <string_view>

namespace replay {

/// Whether `key` names a field wherever it stands, as `x`, `width` and `17` do.
bool isCommonKey(std::string_view key);

/// Whether `key` is one letter, or ends in a word that programmers use, as `spawnRate` does.
/// People's names seldom do.
bool endsInFieldWord(std::string_view key);

/// Whether `name` has only one word, unlike `hand_ida` and `IdaMoss`.
bool isOneWord(std::string_view name);

/// Whether the last word of `path` is one such as `id`, `user` or `ip`.
bool namesId(std::string_view path);
/// Whether `path` speaks of a person's account, as `steamId` and `account.number` do.
bool namesAccount(std::string_view path);
/// Whether a list of numbers at `path` may spell a name or an address.
bool namesBytes(std::string_view path);

}  // namespace replay
