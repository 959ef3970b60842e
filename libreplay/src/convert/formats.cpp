#include "convert/formats.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "container/block.h"
#include "convert/discovery.h"
#include "core/lfs_pointer.h"
#include "core/text.h"
#include "os/file.h"
#include "os/paths.h"
#include "replay/reader.h"

namespace replay {

Format rplyFormat() {
  return {
      .name = "rply",
      .suffixes = {".rply"},
      .hasSignature =
          [](BufferedInput& input) {
            return std::ranges::equal(input.peek(fileMagic.size()), fileMagic);
          },
      .read = [](std::unique_ptr<BufferedInput> input,
                 const ReadOptions& options) -> std::unique_ptr<RecordReader> {
        return std::make_unique<Reader>(std::move(input), options.maxExpansion);
      },
      .write = [](std::unique_ptr<Output> output, const Header& header,
                  const WriteOptions& options) -> std::unique_ptr<RecordWriter> {
        return std::make_unique<Writer>(std::move(output), header, options.compression);
      },
  };
}

std::span<const Format> allFormats() {
  static const std::vector<Format> formats = {
      rplyFormat(), jsonlFormat(), csvFormat(),    lmpFormat(),
      fm2Format(),  w3gFormat(),   zeroAdFormat(), bk2Format(),
  };
  return formats;
}

namespace {

std::string listed(std::vector<std::string_view> (*part)(const Format&)) {
  std::vector<std::string_view> all;
  for (const Format& format : allFormats()) {
    for (const std::string_view each : part(format)) all.push_back(each);
  }
  return fmt::format("{}", fmt::join(all, ", "));
}

std::vector<std::string_view> namesOf(const Format& format) {
  std::vector<std::string_view> names = {format.name};
  names.insert(names.end(), format.variants.begin(), format.variants.end());
  return names;
}

/// Picks the input's format. A signature overrides `given`, so that a batch can mix formats while
/// `given` names the one that has no signature.
const Format& recognise(BufferedInput& input, const Format* given) {
  const auto hasSignature = [&](const Format& format) {
    return format.hasSignature != nullptr && format.hasSignature(input);
  };
  refuseLfsPointer(input);
  if (given != nullptr && (input.peek(1).empty() || hasSignature(*given))) return *given;
  if (input.peek(1).empty()) {
    throw Error(ErrorCode::Incomplete, "the file is empty; check what was meant to write it");
  }
  for (const Format& format : allFormats()) {
    if (hasSignature(format)) return format;
  }
  if (given != nullptr) return *given;
  if (const Format* format = formatOfPath(input.name())) return *format;
  throw Error(ErrorCode::Unsupported,
              "neither its content nor its name is that of a replay; if it is one, give " +
                  Message(Remedy::InputFormat) + " with one of " + listed(namesOf));
}

}  // namespace

const Format& formatNamed(std::string_view name) {
  const std::string lower = toLower(name);
  std::vector<std::string_view> choices;
  for (const Format& format : allFormats()) {
    for (const std::string_view choice : namesOf(format)) {
      if (choice == lower) return format;
      choices.push_back(choice);
    }
  }
  throw Error(ErrorCode::BadInput,
              fmt::format("there is no format \"{}\"; {}", name, suggestName(lower, choices)));
}

const Format* formatOfPath(const std::string& path) {
  const std::string lower = toLower(path);
  for (const Format& format : allFormats()) {
    const auto endsPath = [&](std::string_view suffix) { return lower.ends_with(suffix); };
    if (std::ranges::any_of(format.suffixes, endsPath) || isProjectOf(format, path)) return &format;
  }
  return nullptr;
}

const Format& formatOfFile(const std::string& path, const std::string& given) {
  BufferedInput input(os::openInput(path));
  try {
    return recognise(input, given.empty() ? nullptr : &formatNamed(given));
  } catch (const Error& error) {
    throw error.in(path);
  }
}

bool isProjectOf(const Format& format, const std::string& path) {
  return !format.projectSuffix.empty() && toLower(path).ends_with(format.projectSuffix);
}

std::map<std::string, std::string> detailsOf(const Ending& ending) {
  std::map<std::string, std::string> details;
  for (const Format& format : allFormats()) {
    if (format.details != nullptr) details.merge(format.details(ending));
  }
  return details;
}

std::unique_ptr<RecordReader> openReplay(const std::string& path, const ReadOptions& options) {
  if (os::isFolder(path)) {
    throw Error(ErrorCode::Io, path,
                replaysBelow(path, options).replays.empty()
                    ? "there is no replay in this folder; check the path"
                    : "it is a folder; name one replay in it");
  }
  return openReplay(path == "-" ? os::standardInput() : os::openInput(path), options);
}

std::unique_ptr<RecordReader> openReplay(std::unique_ptr<Input> input, const ReadOptions& options) {
  const std::string name = input->name();
  auto buffered = std::make_unique<BufferedInput>(std::move(input), options.maxExpansion);
  try {
    const Format* given = options.format.empty() ? nullptr : &formatNamed(options.format);
    const Format& format = recognise(*buffered, given);
    ReadOptions lowered = options;
    lowered.format = &format == given ? toLower(options.format) : "";
    return format.read(std::move(buffered), lowered);
  } catch (const Error& error) {
    throw error.in(name);
  }
}

std::unique_ptr<RecordWriter> createReplay(const std::string& path, const Header& header,
                                           const WriteOptions& options) {
  const Format* format = !options.format.empty() ? &formatNamed(options.format)
                         : path == "-"           ? &formatNamed("rply")
                                                 : formatOfPath(path);
  if (format == nullptr) {
    throw Error(ErrorCode::BadInput, path,
                "the name does not tell which format to write; give " +
                    Message(Remedy::OutputFormat) + ", or end it in one of " +
                    listed([](const Format& each) { return each.suffixes; }));
  }
  auto output = path == "-" ? os::standardOutput() : os::createAtomically(path, options.overwrite);
  const std::string name = output->name();
  try {
    return format->write(std::move(output), header, options);
  } catch (const Error& error) {
    throw error.in(name);
  }
}

void writeReplay(RecordReader& reader, const std::string& path, WriteOptions options) {
  options.tickCount = reader.tickCount();
  copy(reader, *createReplay(path, reader.header(), options));
}

Ending convert(const std::string& input, const std::string& output, const ReadOptions& read,
               WriteOptions write) {
  if (output != "-") os::refuseToOverwrite(input, output);
  const auto reader = openReplay(input, read);
  writeReplay(*reader, output, std::move(write));
  return reader->ending();
}

}  // namespace replay
