#include "verify/final_values.h"

#include <fmt/format.h>

#include "core/error_from.h"
#include "core/field_path.h"
#include "core/members.h"
#include "sim/states.h"

namespace replay {

FinalValues FinalValues::of(Model& model, std::span<const std::string> paths) {
  if (paths.empty()) return {};
  Buffer spare;
  const Schema schema = model.info().stateSchema;
  const std::optional<Bytes> view = viewOf(model, spare);
  if (!view) return {.problem = "the game has no save and no view to read a field in; give it one"};
  FinalValues values;
  for (const std::string& path : paths) {
    const std::optional<Error> error = errorFrom([&] {
      FieldPath field(path);
      std::optional<std::string> json = field.valueIn({schema, *view});
      if (!json) {
        throw Error(ErrorCode::BadInput, fmt::format("the final state has no field {}; {}", path,
                                                     field.adviceFor({schema, *view})));
      }
      values.json[path] = std::move(*json);
    });
    if (error && values.problem.empty()) values.problem = error->message();
  }
  return values;
}

void listValues(Members& members, const std::map<std::string, std::string>& values) {
  members.add("values", [&](Members& each) {
    for (auto [path, json] : values) each.addJson(path, json);
  });
}

}  // namespace replay
