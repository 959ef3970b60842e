#include "check/verify.h"

#include "cli/options/input.h"
#include "cli/options/model.h"
#include "cli/print/verification.h"
#include "cli/subcommand.h"

namespace replay::cli {
namespace {

class Verify final : public Action {
 public:
  void declare(Arguments& arguments) override {
    paths_.declare(arguments);
    model_.declare(arguments);
    model_.declareConfig(arguments);
    input_.declare(arguments);
  }

  Exit run(Context& context) override {
    Exit status = Exit::Fine;
    for (const InputFile& file : paths_.expand(input_.read)) {
      status = worse(status, verifyFile(context, file.path));
    }
    return status;
  }

 private:
  Exit verifyFile(Context& context, const std::string& path) const {
    std::unique_ptr<RecordReader> reader;
    Verification result;
    if (const auto error = errorFrom([&] {
          reader = input_.open(context, path);
          result = verify(*reader, *model_.require(context, *reader).create(), model_.playback);
        })) {
      result = unverifiable(reader ? Verdict::Incompatible : Verdict::Corrupt, *error);
    }
    printVerification(context, path, reader ? reader->header().model.commandSchema : Schema(),
                      result);
    return exitFor(result.verdict);
  }

  InputPaths paths_;
  ModelOptions model_;
  InputOptions input_;
};

}  // namespace

Subcommand verifyCommand() {
  return {.name = "verify",
          .alias = "resim",
          .summary = "Re-simulate replays and compare every recorded hash",
          .examples = {"verify game.rply", "verify replays/ --json"},
          .create = createAction<Verify>};
}

}  // namespace replay::cli
