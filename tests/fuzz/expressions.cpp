#include "fuzz/expressions.h"

#include "colony/colony.h"
#include "edit/condition.h"
#include "sim/states.h"

namespace replay::fuzz {

void testCondition(Bytes input) {
  static const auto states = [] {
    const auto model = colony::factory().create();
    model->start(1, "");
    const Schema schema = model->info().stateSchema;
    const Buffer view = viewOf(*model).value_or(Buffer());
    return std::vector<std::pair<Schema, Buffer>>{
        {schema, view}, {Schema::json(), toBuffer(asBytes(schema.toJson(view)))}, {Schema(), view}};
  }();
  for (const auto& [schema, state] : states) {
    try {
      const auto subject =
          input.size() % 2 == 0 ? Condition::Subject::State : Condition::Subject::Command;
      Condition condition(std::string(asText(input)), schema, subject);
      condition.holdsFor(state);
      condition.actualValues();
      condition.requireKnownFields();
      condition.isMetBy(state);
    } catch (const Error&) {
      // A refusal is a right answer.
    }
  }
}

}  // namespace replay::fuzz
