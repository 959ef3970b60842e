#include "trace/locate.h"

namespace replay {

struct FieldLocator::Parts {
  LocatedFields before;
};

FieldLocator::FieldLocator(Model& /*model*/, std::vector<std::string> /*paths*/,
                           std::function<void()> /*play*/)
    : parts_(std::make_unique<Parts>(Parts{{{}, {"This build cannot locate fields."}}})) {}

FieldLocator::~FieldLocator() = default;

const LocatedFields& FieldLocator::before() const { return parts_->before; }

LocatedFields FieldLocator::after() { return parts_->before; }

std::string FieldLocator::foresee(
    const std::function<std::string(const LocatedFields&)>& describe) {
  return describe(after());
}

}  // namespace replay
