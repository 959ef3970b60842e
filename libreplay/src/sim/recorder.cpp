#include "replay/recorder.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "container/journal.h"
#include "container/tick_buffer.h"
#include "os/file.h"
#include "os/paths.h"
#include "replay/error.h"
#include "replay/reader.h"
#include "sim/states.h"

namespace replay {
namespace {

const RecorderOptions& checked(const RecorderOptions& options) {
  if (options.hashBits < 8 || options.hashBits > 64 || options.hashBits % 8 != 0) {
    throw Error(ErrorCode::BadInput, fmt::format("a hash cannot have {} bits; use a multiple of 8 "
                                                 "up to 64",
                                                 options.hashBits));
  }
  if (options.hashInterval < 0 || options.keyframeInterval < 0) {
    throw Error(ErrorCode::BadInput, "an interval is negative; use 0 for none");
  }
  return options;
}

}  // namespace

/// A tick's outcome is held until the next begins: only then is it known not to be the last, which
/// gets a whole hash and a keyframe.
class Recorder::Impl {
 public:
  Impl(std::unique_ptr<Output> output, const Header& header, const RecorderOptions& chosen)
      : options(chosen),
        name(output->name()),
        sources(header.sources),
        journal_(std::move(output), header),
        normalise_(header.model.commandSchema) {
    upcoming.reset(header.firstTick);
  }

  ~Impl() {
    try {
      closeTick(false);
      journal_.flush();
    } catch (const Error&) {
      // The commands are in the file already, and a destructor has nobody to tell.
    }
  }

  void add(SourceId source, Bytes payload) try {
    if (source >= sources.size()) {
      throw Error(ErrorCode::BadInput,
                  fmt::format("there is no source {}; get one from source()", source));
    }
    // The game must be given the very bytes that playback will give it.
    upcoming.addCommand(source, normalise_(payload));
  } catch (const Error& error) {
    throw error.at(fmt::format("{}: tick {}", name, upcoming.tick.value));
  }

  std::span<const Command> beginTick() {
    closeTick(false);
    const TickRecord& record = upcoming.record();
    journal_.begin(record);
    const auto commands = record.commands;
    std::swap(current_, upcoming);
    upcoming.reset(current_.tick + 1);
    isOpen_ = true;
    hash.reset();
    return commands;
  }

  TickBuffer& current() {
    if (!isOpen_) {
      throw Error(ErrorCode::BadInput, name + ": no tick has begun; call beginTick() first");
    }
    return current_;
  }
  [[nodiscard]] bool isOpen() const { return isOpen_; }
  [[nodiscard]] bool isDue(std::int64_t interval) const {
    return isOpen_ && interval != 0 && upcoming.tick.value % interval == 0;
  }

  void finish() {
    if (upcoming.commandCount() != 0) {
      throw Error(ErrorCode::BadInput,
                  name + ": commands were added after the last tick; record one more for them");
    }
    closeTick(true);
    journal_.finish({});
    if (!packedPath.empty()) pack();
  }

  const RecorderOptions options;
  const std::string name;
  std::string packedPath;
  SourceList sources;
  TickBuffer upcoming;
  std::optional<std::uint64_t> hash;
  std::vector<std::pair<std::string, Buffer>> otherHashes;
  StepOutput stepOutput;

 private:
  void closeTick(bool isLast) {
    if (!std::exchange(isOpen_, false)) return;
    if (hash) {
      const bool whole = isLast || current_.keyframe;
      const bool due = options.hashInterval != 0 && upcoming.tick.value % options.hashInterval == 0;
      const auto bytes = hashBytes(*hash);
      if (whole || due) {
        current_.setDefaultHash(Bytes(bytes).first(whole ? bytes.size() : options.hashBits / 8));
      }
    }
    for (const auto& [channel, value] : otherHashes) current_.addHash(channel, value);
    otherHashes.clear();
    journal_.end(current_.record());
  }

  void pack() const try {
    Reader journal(packedPath);
    Writer writer(packedPath, journal.header(), {options.compression, true});
    replay::copy(journal, writer);
  } catch (const Error& error) {
    throw Error(error.code(), std::string(error.what()) + " (the replay is whole, but not packed)");
  }

  Journal journal_;
  Normaliser normalise_;
  TickBuffer current_;
  bool isOpen_ = false;
};

Recorder::Recorder(const std::string& path, const Header& header, RecorderOptions options)
    : Recorder(os::createInPlace(path, checked(options).overwrite), header, options) {
  // The game may change its working folder before it finishes.
  if (os::isRegularFile(path)) impl_->packedPath = os::followLinks(path);
}

Recorder::Recorder(std::unique_ptr<Output> output, const Header& header, RecorderOptions options)
    : impl_(std::make_unique<Impl>(std::move(output), header, checked(options))) {}

Recorder::Recorder(Recorder&&) noexcept = default;
Recorder& Recorder::operator=(Recorder&&) noexcept = default;
Recorder::~Recorder() = default;

SourceId Recorder::source(std::string_view name) {
  if (const auto known = impl_->sources.find(name)) return *known;
  const SourceId id = impl_->sources.add(std::string(name));
  impl_->upcoming.joined.emplace_back(name);
  return id;
}

void Recorder::add(SourceId source, Bytes payload) { impl_->add(source, payload); }
Tick Recorder::nextTick() const { return impl_->upcoming.tick; }

const StepOutput& Recorder::step(Model& model, std::optional<std::uint32_t> microseconds) {
  const auto commands = beginTick(microseconds);
  TickBuffer& tick = impl_->current();
  StepOutput& output = impl_->stepOutput;
  output.clear();
  model.step({tick.tick, commands, impl_->sources.names(), microseconds}, output);
  for (const Rejection& rejection : output.rejections) reject(rejection.command, rejection.reason);
  for (const std::string& marker : output.markers) tick.markers.push_back({marker, true});
  const bool keyframeDue = wantsKeyframe();
  if (keyframeDue || impl_->isDue(impl_->options.hashInterval)) setHash(model.hash());
  if (keyframeDue) tick.keyframe = keyframeOf(model);
  return output;
}

void Recorder::finish(Model& model) {
  if (impl_->isOpen()) {
    setHash(model.hash());
    if (!impl_->current().keyframe) impl_->current().keyframe = keyframeOf(model);
  }
  finish();
}

std::span<const Command> Recorder::beginTick(std::optional<std::uint32_t> microseconds) {
  impl_->upcoming.microseconds = microseconds;
  return impl_->beginTick();
}

void Recorder::setHash(std::uint64_t hash) {
  impl_->current();
  impl_->hash = hash;
}

void Recorder::reject(std::size_t command, std::string reason) {
  TickBuffer& tick = impl_->current();
  const auto place = std::ranges::lower_bound(tick.rejections, command, {}, &Rejection::command);
  if (command >= tick.commandCount() ||
      (place != tick.rejections.end() && place->command == command)) {
    throw Error(ErrorCode::BadInput,
                fmt::format("{}: tick {}: command {} is not there or is rejected already; count "
                            "from 0 within the tick",
                            impl_->name, tick.tick.value, command));
  }
  tick.rejections.insert(place, {static_cast<std::uint32_t>(command), std::move(reason)});
}

bool Recorder::wantsKeyframe() const { return impl_->isDue(impl_->options.keyframeInterval); }
void Recorder::setKeyframe(Keyframe keyframe) { impl_->current().keyframe = std::move(keyframe); }
void Recorder::finish() { impl_->finish(); }

void Recorder::addHash(std::string_view channel, Bytes value) {
  impl_->current();
  if (channel.empty() || value.empty()) {
    throw Error(ErrorCode::BadInput,
                impl_->name + ": a hash needs a channel and a value; for the default, setHash()");
  }
  impl_->otherHashes.emplace_back(channel, toBuffer(value));
}

void Recorder::mark(Marker marker) { impl_->current().markers.push_back(std::move(marker)); }

void Recorder::attach(Attachment attachment) {
  impl_->current().attachments.push_back(std::move(attachment));
}

void Recorder::copy(const TickRecord& record) {
  TickBuffer& upcoming = impl_->upcoming;
  if (record.tick != upcoming.tick || upcoming.commandCount() != 0 || !upcoming.joined.empty()) {
    throw Error(ErrorCode::BadInput,
                fmt::format("{}: tick {} cannot be copied in here; copy ticks in order from {}, "
                            "before adding anything",
                            impl_->name, record.tick.value, upcoming.tick.value));
  }
  for (const std::string& name : record.joined) impl_->sources.add(name);
  upcoming.assign(record);
  impl_->beginTick();
}

}  // namespace replay
