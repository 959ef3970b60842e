#pragma once

// Ids that are stored as a number but spell four letters, the first in the highest byte.

#include <optional>

#include "core/type_table.h"

namespace replay {

/// Only Warcraft III's commands have such ids. Replays that are already stored have no mark for
/// them in their schema, so the schema and its fields are told by their names.
bool hasFourLetterIds(const TypeTable& types);
bool isFourLetterId(const TypeTable& types, const FieldType& field);

/// Nothing unless all four bytes are letters or digits, and the first is a letter.
std::optional<std::string> lettersOf(std::uint64_t id);
std::optional<std::uint32_t> idOfLetters(std::string_view letters);

/// The names and the letters of the ids in one command.
std::vector<std::pair<std::string_view, std::string>> fourLetterIdsIn(const TypeTable& types,
                                                                      Bytes payload);

}  // namespace replay
