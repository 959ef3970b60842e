#pragma once

// Exports a Model from a shared library, which `--model ./game.so` loads. The program calls it
// through a C interface, so the two may come from different compilers and releases.

#include "replay/model.h"
#include "replay/replay.h"

/// Write one of these once, outside any namespace: `REPLAY_PLUGIN(MyGame)` for a Model with a
/// default constructor, or `REPLAY_PLUGIN_FROM(factory)` for any ModelFactory.
#define REPLAY_PLUGIN(Type)                                 \
  REPLAY_DEFINE_PLUGIN(::replay::detail::IsDescribed<Type>, \
                       ::replay::ModelFactory{#Type, [] { return std::make_unique<Type>(); }})
#define REPLAY_PLUGIN_FROM(...) REPLAY_DEFINE_PLUGIN(false, __VA_ARGS__)

#define REPLAY_DEFINE_PLUGIN(isDescribed, ...)                                               \
  extern "C" const replay_plugin* replay_get_plugin() try {                                  \
    static const ::replay::ModelFactory replayFactory = __VA_ARGS__;                         \
    static const replay_plugin plugin = ::replay::detail::pluginTable(                       \
        [](replay_host* host) { return ::replay::detail::createGame(replayFactory, host); }, \
        replayFactory.sharesProcess, isDescribed);                                           \
    return &plugin;                                                                          \
  } catch (...) {                                                                            \
    return nullptr;                                                                          \
  }

namespace replay::detail {

void* createGame(const ModelFactory& factory, replay_host* host) noexcept;
/// A DescribedModel leaves hashing to the host, which then has its state for the history too.
template <typename Game>
concept IsDescribed = requires {
  typename Game::DescribedState;
};
replay_plugin pluginTable(void* (*create)(replay_host*), bool sharesProcess,
                          bool isDescribed = false);

}  // namespace replay::detail
