// A plug-in to debug, whose table is made of lambdas.

#include <replay/replay.h>

#include <cstdio>
#include <memory>
#include <string>

int worked = 0;

namespace {

struct Forge {
  std::unique_ptr<int> iron = std::make_unique<int>(5000);
  std::unique_ptr<const char*> order = std::make_unique<const char*>("7007");

  void work() {
    std::sscanf(*order, "%d", iron.get());  // NOLINT(cert-err34-c) // reads
    *order = *iron == 7007 ? "8008" : "7007";
  }
} forge;

}  // namespace

extern "C" const replay_plugin* replay_get_plugin() {
  static replay_plugin plugin{};
  plugin.abi_version = REPLAY_ABI_VERSION;
  plugin.start = [](void*, uint64_t, const char*, replay_host*) {};
  plugin.step = [](void*, const replay_tick* tick, replay_host*) {
    forge.work();
    ++worked;
    if (tick->number == 9) std::puts("the forge cools");
  };
  plugin.describe = [](void*, replay_info* info, replay_host*) {
    *info = {};
    info->name = "forge";
    info->ticks = info->seconds = 1;
    info->command_schema = info->state_schema = "json";
  };
  plugin.view = [](void*, replay_host* host) {
    const std::string text = R"({"iron":)" + std::to_string(*forge.iron) + "}";
    host->write(host, text.data(), text.size());
  };
  return &plugin;
}
