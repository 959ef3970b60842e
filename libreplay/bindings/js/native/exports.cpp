// What the binding calls besides <replay/replay.h>.

#include "abi/server.h"
#include "c/calls.h"
#include "container/repack.h"
#include "container/tick_buffer.h"
#include "core/json_writer.h"
#include "core/packed.h"
#include "imports.h"
#include "os/file.h"
#include "replay/described.h"
#include "replay/reader.h"
#include "replay/writer.h"

namespace replay {

// No game in JavaScript gives a description of C types, so the code for those is left out.
struct FieldCodec::Parts {};
FieldCodec::FieldCodec(const replay_type*) {
  throw Error(ErrorCode::Unsupported, "this build takes no described state");
}
FieldCodec::~FieldCodec() = default;
void FieldCodec::pack(const void*, Buffer&) {}
std::string FieldCodec::toJson(const void*) { return ""; }
void FieldCodec::read(Bytes, void*) {}
std::string FieldCodec::locate(const void*, std::string_view) { return ""; }

namespace {

class AnswerOutput final : public Output {
 public:
  [[nodiscard]] const std::string& name() const override { return name_; }
  void write(Bytes bytes) override { js_game::gameOutput(nullptr, bytes.data(), bytes.size()); }

 private:
  std::string name_ = "the connection to replay";
};

struct LineServer {
  AnswerOutput output;
  std::function<void(std::string_view)> answer;
};

}  // namespace

extern "C" {

/// The table of a game that has these members. Only an import's address has to come from here.
replay_plugin* js_plugin(bool hasLoad, bool hasHash, bool hasAi, bool hasPicture) {
  using namespace js_game;
  return new replay_plugin{.abi_version = REPLAY_ABI_VERSION,
                           .start = gameStart,
                           .step = gameStep,
                           .hash = hasHash ? gameHash : nullptr,
                           .describe = gameDescribe,
                           .save = hasLoad ? gameSave : nullptr,
                           .load = hasLoad ? gameLoad : nullptr,
                           .view = gameView,
                           .create_ai = hasAi ? gameCreateAi : nullptr,
                           .propose = gamePropose,
                           .draw_picture = hasPicture ? gameDrawPicture : nullptr};
}

void js_set_call(replay_host* host) { replay_set_call(host, js_game::gameCall); }

decltype(replay_recorder_setup::write) js_writer() { return js_game::gameOutput; }

/// The JSON that a packed value stands for. It is valid until the next call.
const char* js_print(const void* value, size_t size) {
  static std::string text;
  return c::attempt<const char*>(nullptr, [&] {
    JsonWriter printed;
    text = packed::textOf({static_cast<const std::uint8_t*>(value), size}, printed);
    return text.c_str();
  });
}

/// Replaces a finished journal with its packed form.
int js_repack(const char* path, int compression, bool keepsRollbacks) {
  return c::attempt([&] {
    const os::FileStamp stamp = os::stampOf(path);
    repack(os::openInput(path), os::replaceIfUnchanged(path, stamp),
           static_cast<Compression>(compression), keepsRollbacks);
  });
}

/// Replaces a journal that was closed in the middle of a tick with a packed file of those before.
int js_pack_whole_ticks(const char* path) {
  return c::attempt([&] {
    Reader reader(path);
    Writer writer(path, reader.header(), {.overwrite = true});
    std::optional<TickBuffer> previous;
    while (const TickRecord* record = reader.next()) {
      if (previous) writer.write(previous->record());
      previous.emplace(*record);
    }
    writer.finish(reader.ending());
  });
}

LineServer* js_serve(const replay_plugin* plugin) {
  return c::attempt<LineServer*>(nullptr, [&] {
    auto server = std::make_unique<LineServer>();
    server->answer =
        lineAnswerer([&] { return importModel(c::callersTable(plugin), nullptr); }, server->output);
    return server.release();
  });
}

int js_answer(LineServer* server, const char* line, size_t size) {
  return c::attempt([&] { server->answer({line, size}); });
}
}

}  // namespace replay
