#include "cli/options/subjects.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "hosts/process_model.h"
#include "os/child_process.h"
#include "os/paths.h"

namespace replay::cli {
namespace {

/// One of several readers of a file, each with a position of its own.
class SharedInput final : public Input {
 public:
  explicit SharedInput(std::shared_ptr<Input> file) : file_(std::move(file)) {}

  [[nodiscard]] const std::string& name() const override { return file_->name(); }
  std::size_t read(std::span<std::uint8_t> buffer) override {
    file_->seek(offset_);
    const std::size_t count = file_->read(buffer);
    offset_ += count;
    return count;
  }
  [[nodiscard]] std::optional<std::uint64_t> size() override { return file_->size(); }
  void seek(std::uint64_t offset) override { offset_ = offset; }

 private:
  std::shared_ptr<Input> file_;
  std::uint64_t offset_ = 0;
};

/// The word as it has to be typed, with nothing in it that a terminal would act on.
std::string shellWord(std::string_view word) {
  constexpr std::string_view harmless =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@";
  if (!word.empty() && word.find_first_not_of(harmless) == std::string_view::npos) {
    return std::string(word);
  }
  const bool needsEscapes = !isPrintable(word);
  std::string quoted = needsEscapes ? "$'" : "'";
  for (const char letter : word) {
    if (needsEscapes && harmless.find(letter) == std::string_view::npos) {
      quoted += fmt::format("\\{:03o}", static_cast<std::uint8_t>(letter));
    } else {
      quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
    }
  }
  return quoted + "'";
}

std::string callOf(const Context& context, std::string_view subcommand, const std::string& path) {
  const bool looksLikeOption = path.starts_with('-') && path != "-";
  return fmt::format("{} {} {}", shellWord(context.invocation), subcommand,
                     shellWord(looksLikeOption ? "./" + path : path));
}

void append(std::string& command, const std::vector<std::string>& words) {
  for (const std::string& word : words) command += " " + shellWord(word);
}

}  // namespace

void SubjectOptions::declare(Arguments& arguments) {
  Arguments own;
  model.declare(own);
  model.declareConfig(own);
  input.declare(own);
  for (const Option& option : own.options()) echo(arguments, option);
}

void SubjectOptions::declareAgainst(Arguments& arguments, std::string_view help) {
  Arguments own;
  echo(arguments, own.text("--against", "MODEL", againstName_, help));
}

void SubjectOptions::echo(Arguments& arguments, const Option& option) {
  arguments
      .add(option.names, option.value, option.help,
           [this, option](const std::string& value) {
             option.take(value);
             given_.push_back({option.names.substr(option.names.find(',') + 1)});
             if (!option.value.empty()) given_.back().push_back(value);
           })
      .repeats = option.repeats;
}

void SubjectOptions::prepare(const Context& context, const std::vector<InputFile>& files) {
  context_ = &context;
  if (!model.name.empty()) chosen_ = model.named(context, model.name);
  if (!againstName_.empty()) against = model.named(context, againstName_);
  for (const InputFile& file : files) {
    const bool isPipe = file.path == "-" || (!os::isRegularFile(file.path) &&
                                             os::exists(file.path) && !os::isFolder(file.path));
    if (!isPipe || copies_.contains(file.path)) continue;
    const auto pipe = file.path == "-" ? os::standardInput() : os::openInput(file.path);
    os::ScratchFile scratch(pipe->name());
    os::copyBytes(*pipe, *scratch.output);
    copies_[file.path] = std::move(scratch.input);
  }
}

Subject SubjectOptions::operator()(const std::string& path) const {
  return {
      .open =
          [this, path] {
            const auto copy = copies_.find(path);
            if (copy == copies_.end()) return input.open(*context_, path);
            return openReplay(std::make_unique<SharedInput>(copy->second), input.with(*context_));
          },
      .modelFor = [this](const RecordReader& replay) { return model.require(*context_, replay); },
      .inFreshProcess = [this](const ModelFactory& factory) { return inFreshProcess(factory); },
      .playback = model.playback,
      .timeout = model.timeout};
}

std::optional<ModelFactory> SubjectOptions::inFreshProcess(const ModelFactory& factory) const {
  if (factory.name.starts_with("exec:") || factory.name.starts_with("libretro:"))
    return std::nullopt;
  const ProcessOptions options{
      factory.name, {os::ownProgram, "host", "--model", factory.name}, model.timeout};
  return ModelFactory{factory.name, [options] { return createProcessModel(options); }};
}

std::optional<ModelFactory> SubjectOptions::againstBeside(const ModelFactory& first) const {
  if (!against) return std::nullopt;
  // One plug-in that is named twice has one set of globals.
  const bool clashes = (!against->sharesProcess && !first.sharesProcess) ||
                       os::isSameFile(against->name, first.name);
  return clashes ? inFreshProcess(*against).value_or(*against) : against;
}

std::string SubjectOptions::commandFor(std::string_view subcommand, const std::string& path,
                                       const std::vector<std::string>& more) const {
  std::string command = callOf(*context_, subcommand, path);
  for (const std::vector<std::string>& option : given_) append(command, option);
  append(command, more);
  return command;
}

std::string SubjectOptions::commandForResult(std::string_view subcommand,
                                             const std::string& path) const {
  std::string command = callOf(*context_, subcommand, path);
  for (const std::vector<std::string>& option : given_) {
    const std::string& name = option.front();
    if (name != "--config" && name != "--input-format" && name != "--schema" &&
        name != "--import-path")
      append(command, option);
  }
  return command;
}

}  // namespace replay::cli
