#pragma once

// A game whose types are described with <replay/fields.h>. docs/state.md explains it.

#include "replay/error.h"
#include "replay/fields.h"
#include "replay/model.h"

namespace replay {

/// Packs and loads objects of one described type. Use it from one thread at a time.
class FieldCodec {
 public:
  /// Borrows `type`. Throws Error (BadInput) for a wrong description.
  explicit FieldCodec(const replay_type* type);
  FieldCodec(FieldCodec&&) noexcept;
  FieldCodec& operator=(FieldCodec&&) noexcept;
  ~FieldCodec();

  /// Replaces the content of `out` by the object in the packed form. Throws Error (BadInput), with
  /// the field's path, if the object does not fit its description.
  void pack(const void* object, Buffer& out);
  /// The JSON text that the packed form stands for.
  [[nodiscard]] std::string toJson(const void* object);
  /// Reads JSON text or a packed value. Fields that it lacks keep their values, and empty text
  /// changes nothing. Throws Error (BadInput), with the field's path, for what does not fit.
  void read(Bytes json, void* object);
  /// The hash of a packed state, under the schema packed() or json().
  [[nodiscard]] std::uint64_t hash(const Schema& schema, Bytes state);
  /// Answers the call `locateFields`, by which `replay blame` asks where fields are in memory.
  [[nodiscard]] std::string locate(const void* object, std::string_view arguments);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// Reads a command or a config, as FieldCodec::read() does.
template <typename T>
void readFields(Bytes json, T& object) {
  FieldCodec(typeOf<T>()).read(json, std::addressof(object));
}
template <typename T>
void readFields(std::string_view json, T& object) {
  readFields(asBytes(json), object);
}

/// An object as JSON text, such as a command to record.
template <typename T>
[[nodiscard]] std::string toJson(const T& object) {
  return FieldCodec(typeOf<T>()).toJson(std::addressof(object));
}

/// Whether the described fields are all that a game needs to resume.
enum class FieldsAre : std::uint8_t { View, WholeState };

/// A model that gets its hash and its view from the description of `state`. If the fields are the
/// whole state, it gets save and load too. The game writes only start() and step().
template <typename State, FieldsAre extent = FieldsAre::View>
class DescribedModel : public Model {
 public:
  using DescribedState = State;

  /// The state's schema is set here. Commands with no schema are taken to be JSON.
  explicit DescribedModel(ModelInfo info) : modelInfo(std::move(info)) {
    modelInfo.stateSchema = Schema::packed();
    if (modelInfo.commandSchema == Schema()) modelInfo.commandSchema = Schema::json();
  }

  [[nodiscard]] ModelInfo info() const final { return modelInfo; }
  [[nodiscard]] std::uint64_t hash() final {
    return codec_.hash(modelInfo.stateSchema, pack(hashed_));
  }
  [[nodiscard]] std::optional<Bytes> describedState() final { return hashed_; }

  [[nodiscard]] std::optional<Buffer> view() final { return isWhole ? std::nullopt : packed(); }
  [[nodiscard]] std::optional<Bytes> viewIn(Buffer& spare) final {
    return isWhole ? std::nullopt : std::optional(pack(spare));
  }
  [[nodiscard]] std::optional<Buffer> save() override { return isWhole ? packed() : std::nullopt; }
  [[nodiscard]] std::optional<Bytes> saveIn(Buffer& spare) override {
    return isWhole ? pack(spare) : Model::saveIn(spare);
  }
  /// Override it to check the loaded values or to rebuild a cache, and call this one first.
  [[nodiscard]] bool load(Bytes save) override {
    if (isWhole) codec_.read(save, std::addressof(state));
    return isWhole;
  }

  /// A game that overrides it passes on the calls that it does not know.
  [[nodiscard]] std::optional<std::string> call(std::string_view name,
                                                std::string_view arguments) override {
    if (name == "locateFields") return codec_.locate(std::addressof(state), arguments);
    if (name == "useStateSchema")
      modelInfo.stateSchema = arguments == "\"json\"" ? Schema::json() : Schema::packed();
    return std::nullopt;
  }

  State state{};

 protected:
  ModelInfo modelInfo;

 private:
  static constexpr bool isWhole = extent == FieldsAre::WholeState;

  Bytes pack(Buffer& out) {
    codec_.pack(std::addressof(state), out);
    return out;
  }
  std::optional<Buffer> packed() {
    Buffer out;
    pack(out);
    return out;
  }

  FieldCodec codec_{typeOf<State>()};
  Buffer hashed_;
};

}  // namespace replay
