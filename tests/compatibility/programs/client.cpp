// Uses every public class and function of the first release, and fills its structs by position, so
// that a member put anywhere but at the end shows. With arguments it is the `replay` program.

#include <capnp/schema.capnp.h>
#include <replay/capnp.h>
#include <replay/command_line.h>
#include <replay/error.h>
#include <replay/plugin.h>
#include <replay/reader.h>
#include <replay/timeline.h>

#include <algorithm>
#include <iostream>

using namespace replay;

namespace {

#define REQUIRE(condition) require(condition, #condition)
void require(bool holds, const char* condition) {
  if (!holds) throw Error(ErrorCode::Diverged, condition).at("does not hold");
}

class Adder final : public Ai {
 public:
  void propose(Tick /*tick*/, std::vector<Buffer>& payloads) override {
    payloads.push_back(toBuffer(asBytes("3")));
  }
};

class Tally final : public Model {
 public:
  [[nodiscard]] ModelInfo info() const override {
    return {"tally", "1", "", TickRate{10, 1}, Schema::json(), Schema::json()};
  }
  void start(std::uint64_t seed, std::string_view /*config*/) override { total = seed; }
  void step(const StepInput& input, StepOutput& output) override {
    for (const Command& command : input.commands) total += numberIn(command.payload);
    if (input.tick == Tick{1}) output.savedGames.push_back(SavedGame{"slot", {}});
  }
  [[nodiscard]] std::uint64_t hash() override { return total * 0x9e3779b97f4a7c15; }
  [[nodiscard]] std::optional<Buffer> save() override {
    return toBuffer(asBytes(std::to_string(total)));
  }
  [[nodiscard]] bool load(Bytes save) override {
    total = numberIn(save);
    return true;
  }
  [[nodiscard]] std::optional<Buffer> view() override { return std::nullopt; }
  [[nodiscard]] std::unique_ptr<Ai> createAi(const AiOptions& /*options*/) override {
    return std::make_unique<Adder>();
  }
  [[nodiscard]] std::size_t lookahead() const override { return 0; }
  void expect(std::span<const StepInput> /*steps*/) override {}

  std::uint64_t total = 0;

 private:
  static std::uint64_t numberIn(Bytes text) { return std::stoull(std::string(asText(text))); }
};

/// Both ends of a pipe.
class Stream final : public Input, public Output {
 public:
  explicit Stream(std::string& bytes) : bytes_(bytes) {}
  [[nodiscard]] const std::string& name() const override { return name_; }
  void write(Bytes bytes) override { bytes_ += asText(bytes); }
  std::size_t read(std::span<std::uint8_t> buffer) override {
    const std::size_t count = std::min(buffer.size(), bytes_.size());
    std::copy_n(bytes_.begin(), count, buffer.begin());
    bytes_.erase(0, count);
    return count;
  }

 private:
  std::string& bytes_;
  std::string name_ = "stream";
};

/// A format of the client's own, with only the functions that the first release required.
class NoTicks final : public RecordReader, public RecordWriter {
 public:
  [[nodiscard]] const std::string& name() const override { return header_.config; }
  [[nodiscard]] const Header& header() const override { return header_; }
  [[nodiscard]] const TickRecord* next() override { return nullptr; }
  [[nodiscard]] std::span<const std::string> sources() const override { return {}; }
  [[nodiscard]] const Ending& ending() const override { return ending_; }
  void write(const TickRecord& /*record*/) override {}
  void finish(const Ending& ending) override { ending_ = ending; }

 private:
  Header header_;
  Ending ending_;
};

Header headerOf(const Model& model) {
  return {model.info(), 5, "", {{"map", "dunes"}}, Tick{0}, 0, std::nullopt, false, {"p1"}, {}};
}

void record() {
  Tally game;
  game.start(5, "");
  constexpr RecorderOptions options{Compression::Max, true, 16, 1, 4};
  Recorder recorder("tally.rply", headerOf(game), options);
  std::vector<Buffer> proposed;
  game.createAi(AiOptions{"p1", "", 0})->propose(recorder.nextTick(), proposed);
  while (recorder.nextTick() < Tick{10}) {
    recorder.add(recorder.source("p1"), proposed.at(0));
    REQUIRE(recorder.step(game, 100).brokenInvariant.empty());
  }
  recorder.addHash("physics", asBytes("abcd"));
  recorder.mark(Marker{"the end", false});
  recorder.attach(Attachment{"note", {1, 2}});
  recorder.finish(game);
}

void recordInOwnLoop() {
  std::string bytes;
  Recorder recorder(std::make_unique<Stream>(bytes), headerOf(Tally()));
  const Command commands[] = {{0, asBytes("1")}};
  const Rejection rejections[] = {{0, "no"}};
  const Hash hashes[] = {{"", asBytes("abcd")}};
  recorder.copy(TickRecord{Tick{0}, {}, commands, rejections, 7, hashes, {}, {}, nullptr});
  recorder.add(0, asBytes("2"));
  REQUIRE(recorder.beginTick().size() == 1 && !recorder.wantsKeyframe());
  recorder.reject(0, "no");
  recorder.setHash(1);
  recorder.setKeyframe(Keyframe{{'1'}, Buffer{'2'}});
  recorder.finish();
  Reader reader(std::make_unique<Stream>(bytes));
  REQUIRE(reader.next()->microseconds == 7U && !reader.canSeek());
  REQUIRE(asText(reader.next()->keyframe->viewOrSave()) == "2");
}

void readAndWrite() {
  Reader reader("tally.rply");
  REQUIRE(reader.name() == "tally.rply" && reader.header() == headerOf(Tally()));
  REQUIRE(reader.formatVersion().starts_with("1.") && reader.tickCount() == 10);
  REQUIRE(reader.keyframeAtOrBefore(Tick{5}) == Tick{3});
  reader.seek(Tick{0});
  Writer writer("copy.rply", reader.header(), WriterOptions{Compression::Fast, true});
  copy(reader, writer);
  REQUIRE(reader.ending().complete && reader.sources().size() == 1);
  REQUIRE(reader.bytesByContent().contains("commands"));

  std::string bytes;
  Writer stream(std::make_unique<Stream>(bytes), Header{}, Compression::Max);
  stream.write(TickRecord{Tick{2}});
  stream.finish(Ending{true, {}, {UnknownBlock{300, true, {1}}}});
  NoTicks own;
  Reader back(std::make_unique<Stream>(bytes));
  copy(back, own);
  REQUIRE(own.ending().unknownBlocks.size() == 1 && !own.canSeek());
}

void playBack() {
  Tally game;
  Reader reader("copy.rply");
  Playback playback(reader, game, PlaybackOptions{std::nullopt, false});
  REQUIRE(playback.step() != nullptr && playback.stepToward(Tick{9}) != nullptr);
  REQUIRE(playback.output().savedGames.size() == 1);
  playback.seek(Tick{8});
  const Agreement& agreement = playback.agreement();
  REQUIRE(game.total == 32 && agreement.lastAgreeingTick == playback.tick());
  REQUIRE(agreement.hashesChecked > 0 && !agreement.firstDivergentTick && agreement.cause.empty());
}

void branch() {
  Tally game;
  Reader reader("tally.rply");
  Timeline timeline(reader, game, TimelineOptions{{}, 4096});
  REQUIRE(timeline.step() != nullptr);
  timeline.seek(timeline.lastTick());
  timeline.rewind(5);
  timeline.branch();
  timeline.add("p2", asBytes("100"));
  REQUIRE(timeline.advance().tick == Tick{5} && game.total == 120);
  REQUIRE(timeline.sources().size() == 2 && timeline.keyframeBytes() <= 4096);
  REQUIRE(!timeline.agreement().firstDivergentTick);
  Recorder recorder("branch.rply", reader.header());
  timeline.copyTo(recorder);
  recorder.finish(game);
  REQUIRE(Timeline(reader.header(), game).tick() == Tick{-1});
}

void useSchemas() {
  using Named = capnp::schema::Node::NestedNode;
  capnp::MallocMessageBuilder message;
  message.initRoot<Named>().setId(7);
  const Schema schema = schemaOf<Named>();
  const Buffer payload = schema.fromJson(schema.toJson(encode(message)));
  REQUIRE(Decoded<Named>(payload)->getId() == 7 && schema.kindOf(payload) == schema.name());
  REQUIRE(schema.encoding() == Schema::Encoding::Struct && schema != Schema());
  try {
    REQUIRE(schema.fromJson("{").empty());
  } catch (const Error& error) {
    REQUIRE(error.code() == ErrorCode::BadInput);
  }
}

}  // namespace

REPLAY_PLUGIN(Tally)

int main(int count, char** arguments) try {
  const ModelFactory factory{"tally", [] { return std::make_unique<Tally>(); }, true};
  if (count > 1) return runCommandLine(count, arguments, {factory});
  for (const auto part : {record, recordInOwnLoop, readAndWrite, playBack, branch, useSchemas}) {
    part();
  }
  REQUIRE(replay_get_plugin()->step != nullptr);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
