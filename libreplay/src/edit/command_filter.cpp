#include "edit/command_filter.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "replay/error.h"

namespace replay {
namespace {

void requireAmong(const std::vector<std::string>& wanted, std::span<const std::string_view> names,
                  const std::string& file, std::string_view noun) {
  for (const std::string& name : wanted) {
    if (std::ranges::find(names, name) != names.end()) continue;
    throw Error(ErrorCode::BadInput, fmt::format("{}: it has no {} \"{}\"; {}", file, noun, name,
                                                 suggestName(name, names)));
  }
}

bool allows(const std::vector<std::string>& wanted, std::string_view name) {
  return std::ranges::find(wanted, name) != wanted.end();
}

}  // namespace

CommandFilter::CommandFilter(const Selection& selection, const RecordReader& reader)
    : selection_(selection), reader_(reader), kindOf_(reader.header().model.commandSchema) {
  const Schema& schema = reader.header().model.commandSchema;
  if (schema.encoding() == Schema::Encoding::Json) return;
  requireAmong(selection.kinds, kindsOf(schema), reader.name(), "kind of command");
}

bool CommandFilter::accepts(const Command& command) {
  return (selection_.sources.empty() ||
          allows(selection_.sources, reader_.sources()[command.source])) &&
         (selection_.kinds.empty() || allows(selection_.kinds, kindOf_(command.payload)));
}

void CommandFilter::checkSources() const {
  const std::vector<std::string_view> names(reader_.sources().begin(), reader_.sources().end());
  requireAmong(selection_.sources, names, reader_.name(), "source");
}

}  // namespace replay
