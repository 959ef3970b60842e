#include "recorder_setup.h"

#include <fmt/format.h>

#include "abi/translation.h"
#include "calls.h"

namespace replay::c {
namespace {

class CallbackOutput final : public Output {
 public:
  CallbackOutput(std::string name, const replay_recorder_options& options)
      : name_(std::move(name)), write_(options.write), context_(options.write_context) {}

  [[nodiscard]] const std::string& name() const override { return name_; }
  void write(Bytes bytes) override {
    const int status = bytes.empty() ? 0 : write_(context_, bytes.data(), bytes.size());
    if (status == 0) return;
    throw Error(ErrorCode::Io, name_,
                fmt::format("the write function returned {}, so the recording has ended; what "
                            "it took before is readable",
                            status));
  }

 private:
  std::string name_;
  decltype(replay_recorder_options::write) write_;
  void* context_;
};

std::span<const replay_entry> listOf(const replay_entry* entries, std::size_t count,
                                     const char* name) {
  return {count != 0 ? &given(entries, name) : nullptr, count};
}

std::int64_t intervalOf(std::int64_t given, std::int64_t usual) {
  if (given < REPLAY_NEVER) {
    throw Error(ErrorCode::BadInput,
                fmt::format("an interval cannot be {} ticks; use REPLAY_NEVER for none", given));
  }
  return given == REPLAY_NEVER ? 0 : given == 0 ? usual : given;
}

}  // namespace

Header fromC(const replay_header& header) {
  requireAbiVersion(header.abi_version, "the header");
  Header own{.model = replay::fromC(header.info),
             .seed = header.seed,
             .config = textOf(header.config),
             .firstTick = {header.first_tick}};
  if (const replay_bytes& state = header.start_state; state.data != nullptr) {
    own.startState = toBuffer(bytesOf(state.data, state.size));
  }
  for (const replay_entry& each : listOf(header.metadata, header.metadata_count, "metadata")) {
    own.metadata[textOf(each.name)] = asText(bytesOf(each.data, each.size));
  }
  for (const replay_entry& each :
       listOf(header.attachments, header.attachment_count, "attachments")) {
    own.attachments.push_back({textOf(each.name), toBuffer(bytesOf(each.data, each.size))});
  }
  return own;
}

RecorderOptions fromC(const replay_recorder_options& options) {
  requireAbiVersion(options.abi_version, "the options");
  if (options.compression < REPLAY_COMPRESSION_FAST ||
      options.compression > REPLAY_COMPRESSION_ARCHIVE) {
    throw Error(
        ErrorCode::BadInput,
        fmt::format("there is no compression {}; use REPLAY_COMPRESSION_FAST, _MAX or _ARCHIVE",
                    options.compression));
  }
  const RecorderOptions usual;
  return {.compression = static_cast<Compression>(options.compression),
          .overwrite = options.overwrite != 0,
          .hashBits = options.hash_bits != 0 ? options.hash_bits : usual.hashBits,
          .hashInterval = intervalOf(options.hash_interval, usual.hashInterval),
          .keyframeInterval = intervalOf(options.keyframe_interval, usual.keyframeInterval),
          .throwsOnFailure = false,
          .history = options.history != 0,
          .keepLastTicks = options.keep_last_ticks,
          .waitsForKeyframes = options.waits_for_keyframes != 0};
}

Recorder openRecorder(const std::string& path, const Header& header, const RecorderOptions& options,
                      const replay_recorder_options& destination) {
  const bool isFile = destination.write == nullptr;
  Recorder recorder =
      isFile ? Recorder(path, header, options)
             : Recorder(std::make_unique<CallbackOutput>(path, destination), header, options);
  if (const Error* failure = recorder.failure()) {
    if (isFile) throw Error(*failure);
    setLastError(failure->message());
  }
  if (const Error* cause = recorder.backlogCause()) setLastError(cause->message());
  return recorder;
}

}  // namespace replay::c
