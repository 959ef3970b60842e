#pragma once

// The actions inside a command block, as commands, and back.

#include <array>
#include <vector>

#include "convert/byte_reader.h"
#include "convert/w3g/w3g.h"
#include "core/wire.h"

namespace replay::w3g {

Schema commandSchema();

/// Follows the structs of w3g.capnp, field by field, as one version of the game lays them out.
class ActionCodec {
 public:
  explicit ActionCodec(const Version& version);

  /// Takes the next action from `block`: all that is left, if its layout is not known. The result
  /// lasts until the next call.
  Bytes read(ByteReader& block, bool opensBlock);
  /// Whether every action of `block` is known.
  [[nodiscard]] bool knowsAll(Bytes block);
  /// Appends an action, from a normalised payload. Throws Error (Unsupported).
  void write(Bytes payload, Buffer& out) const;

 private:
  struct Step {
    const FieldType* field = nullptr;
    std::size_t width = 0;  // Of a number, or of the count before a list; 1 for text; 0 if absent.
  };
  struct Plan {
    std::uint8_t id = 0;
    const FieldType* member = nullptr;  // Null for an id that is not known.
    const StructType* type = nullptr;   // Null for an action that is only its id.
    std::vector<Step> steps;
  };

  void addPlan(std::uint8_t id, std::string_view kind, const Version& version);
  bool readKnown(ByteReader& block, bool opensBlock);
  /// Returns the position of the union's pointer.
  std::size_t startCommand(std::uint16_t kind, bool opensBlock);

  std::array<Plan, 256> plans_;
  std::vector<const Plan*> planOfKind_;
  wire::Builder out_;
};

}  // namespace replay::w3g
