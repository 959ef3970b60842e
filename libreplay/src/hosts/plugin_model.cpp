#include "hosts/plugin_model.h"

#include "abi/imported_model.h"
#include "core/error_from.h"
#include "os/shared_library.h"
#include "replay/error.h"

namespace replay {
namespace {

std::shared_ptr<PluginTable> loadPlugin(const std::string& path) {
  const auto refusal = [&](const Message& problem) {
    return Error(ErrorCode::Unsupported, path, problem);
  };
  // Loading a file twice gives the same globals.
  const bool isInUse = os::SharedLibrary::isLoaded(path);
  std::shared_ptr<os::SharedLibrary> library;
  if (const auto error = errorFrom([&] { library = std::make_shared<os::SharedLibrary>(path); })) {
    const bool mayBeProgram = os::isRegularFile(path) && !path.ends_with(os::sharedLibrarySuffix);
    throw error->followedBy(mayBeProgram ? "; if it is a program, name it as exec:" + path : "");
  }
  const auto entry = library->find<decltype(replay_get_plugin)>("replay_get_plugin");
  if (entry == nullptr) {
    throw refusal(library->find<void()>("retro_run") != nullptr
                      ? "it is a libretro core; " + Message(Remedy::NameLibretroCore) + path
                      : "it lacks the symbol replay_get_plugin; define that, or use REPLAY_PLUGIN");
  }
  const replay_plugin* table = entry();
  if (table == nullptr) throw refusal("its replay_get_plugin failed; make it return the plug-in");
  auto plugin = std::make_shared<PluginTable>(path, *table);
  plugin->isInUse = isInUse;
  plugin->library = std::move(library);
  return plugin;
}

}  // namespace

ModelFactory pluginFactory(const std::string& path,
                           std::function<std::unique_ptr<Model>()> elsewhere) {
  return {path, [plugin = loadPlugin(path), elsewhere = std::move(elsewhere)] {
            const replay_plugin& functions = plugin->functions;
            const bool hasGlobals = functions.has_globals != 0 || functions.create == nullptr;
            return hasGlobals && plugin->isInUse.exchange(true) ? elsewhere() : importModel(plugin);
          }};
}

}  // namespace replay
