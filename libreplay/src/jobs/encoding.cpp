#include "jobs/encoding.h"

#include <algorithm>

#include "core/model_json.h"
#include "replay/error.h"

namespace replay {
namespace {

// A game runs in the worker's memory, and may have written over anything there.
void requireWhole(bool isWhole) {
  if (!isWhole) throw Error(ErrorCode::Crashed, "a worker process sent a damaged message");
}

}  // namespace

void Archive::transferBytes(void* data, std::size_t size) {
  auto* bytes = static_cast<std::uint8_t*>(data);
  if (output_ != nullptr) {
    output_->insert(output_->end(), bytes, bytes + size);
    return;
  }
  requireWhole(size <= input_.size());
  std::copy_n(input_.data(), size, bytes);
  input_ = input_.subspan(size);
}

std::size_t Archive::transferSize(std::size_t size) {
  transfer(size);
  requireWhole(output_ != nullptr || size <= input_.size());
  return size;
}

void Archive::transfer(Schema& schema) {
  JsonWriter out;
  writeSchema(out, schema);
  std::string text = out.text();
  transfer(text);
  if (output_ == nullptr) schema = readSchema(JsonDocument().parse(text));
}

}  // namespace replay
