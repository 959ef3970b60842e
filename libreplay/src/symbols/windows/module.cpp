#include "symbols/module.h"

namespace replay {

std::unique_ptr<Module> openModule(const std::string&) { return nullptr; }

std::string whyNoModuleOpens() { return "addresses are turned into lines only on Linux"; }

}  // namespace replay
