#pragma once

#include <vector>

#include "core/json.h"
#include "core/normal_check.h"

namespace replay {

/// Gives equal payloads equal bytes, however they were built: objects follow in the schema's
/// order at the schema's full size, and padding and stale union bits are zero.
class Normaliser {
 public:
  explicit Normaliser(Schema schema);

  /// The result may be `payload` itself, as it is for JSON and raw ones, and otherwise lasts until
  /// the next call. Throws Error (BadInput) if `payload` does not fit the schema.
  Bytes operator()(Bytes payload) {
    if (payload.size() > limits::payloadBytes) wire::tooLarge();
    return check_.passes(payload, heldText_) ? payload : rebuild(payload);
  }
  /// Normalises without the short cut for a payload that is normal already.
  Bytes rebuild(Bytes payload);
  /// Whether the last payload was JSON or had Text in it.
  [[nodiscard]] bool heldText() const { return heldText_; }

 private:
  void copyStruct(wire::Reader& reader, wire::Struct from, std::size_t typeIndex, std::size_t to,
                  int depth);
  void follow(const StructPlan& plan, wire::Reader& reader, wire::Struct from, std::size_t to,
              std::size_t toPointers, int depth);
  void copyPointer(wire::Reader& reader, wire::Pointer from, ValueType type, std::size_t to,
                   int depth);
  void copyList(wire::Reader& reader, wire::Pointer from, ValueType element, std::size_t to,
                int depth);

  Schema schema_;
  const TypeTable* types_;
  NormalCheck check_;
  std::vector<StructPlan> plans_;  // By struct.
  wire::Builder out_;
  JsonDocument json_;
  bool heldText_ = false;
};

}  // namespace replay
