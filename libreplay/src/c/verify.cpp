#include "replay/verify.h"

#include "calls.h"
#include "copies.h"
#include "core/error_from.h"
#include "replay_file.h"
#include "verify/result.h"

using namespace replay;

namespace {

/// A replay_result with all that it points to.
class OwnedResult : public replay_result {
 public:
  explicit OwnedResult(CheckResult result) : replay_result{} {
    result.cause = c::forCaller(result.cause);
    for (const FieldDifference& field : result.fields.listed) {
      fields_.push_back({copies_.keep(field.path), copies_.keep(field.a), copies_.keep(field.b)});
    }
    verdict = copies_.keep(nameOf(result.verdict));
    cause = copies_.keep(result.cause.text);
    description = copies_.keep(describe(result));
    ticks = result.ticks;
    hashes_checked = result.hashesChecked;
    failing_tick = result.failingTick.value_or(Tick{-1}).value;
    fields_tick = result.fieldsTick.value_or(Tick{-1}).value;
    fields = fields_.data();
    field_count = fields_.size();
  }

 private:
  c::Copies copies_;
  std::vector<replay_field> fields_;
};

}  // namespace

replay_result* replay_verify(const char* path, const replay_plugin* plugin, void* game) {
  return replay_verify_limited(path, plugin, game, 0);
}

replay_result* replay_verify_limited(const char* path, const replay_plugin* plugin, void* game,
                                     uint32_t max_expansion) {
  return c::attempt<replay_result*>(nullptr, [&] {
    const auto file = c::ReplayFile::of(path, nullptr, max_expansion);
    const std::unique_ptr<Model> model = importModel(c::callersTable(plugin), game);
    std::unique_ptr<RecordReader> reader;
    if (const auto error = errorFrom([&] { reader = file.open(); })) {
      return new OwnedResult({verdictOfUnreadable(*error), error->message()});
    }
    return new OwnedResult(verify(*reader, *model));
  });
}

void replay_result_free(replay_result* result) { delete static_cast<OwnedResult*>(result); }
