#include "abi/state_hasher.h"
#include "core/packed.h"
#include "fields/loader.h"
#include "fields/locator.h"
#include "replay/described.h"

namespace replay {

struct FieldCodec::Parts {
  explicit Parts(const replay_type* type) : packer(type) {}

  fields::Packer packer;
  std::optional<StateHasher> hasher;
};

FieldCodec::FieldCodec(const replay_type* type) : parts_(std::make_unique<Parts>(type)) {}
FieldCodec::FieldCodec(FieldCodec&&) noexcept = default;
FieldCodec& FieldCodec::operator=(FieldCodec&&) noexcept = default;
FieldCodec::~FieldCodec() = default;

void FieldCodec::pack(const void* object, Buffer& out) { parts_->packer.pack(object, out); }

std::string FieldCodec::toJson(const void* object) {
  Buffer state;
  pack(object, state);
  JsonWriter text;
  return std::string(packed::textOf(state, text));
}

void FieldCodec::read(Bytes json, void* object) { fields::load(parts_->packer, json, object); }

std::string FieldCodec::locate(const void* object, std::string_view arguments) {
  std::vector<std::string> paths;
  readFromJson(JsonDocument().parse(arguments), paths);
  JsonWriter answer;
  writeAsJson(answer, fields::locate(parts_->packer, object, paths));
  return answer.text();
}

std::uint64_t FieldCodec::hash(const Schema& schema, Bytes state) {
  if (!parts_->hasher) parts_->hasher.emplace();
  return (*parts_->hasher)(schema, state);
}

}  // namespace replay
