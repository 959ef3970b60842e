#pragma once

#include "colony/colony.h"
#include "replay/recorder.h"

namespace replay::test {

/// A colony that is being recorded, and goes on only when the test says so.
struct LiveGame {
  explicit LiveGame(const std::string& path)
      : recorder(path, {.model = model->info(), .seed = 7}, {.keyframeInterval = 50}) {
    model->start(7, "");
  }

  void say(std::string_view source, const std::string& text) {
    const std::string command = R"({"chat":{"text":")" + text + R"("}})";
    recorder.add(recorder.source(source), model->info().commandSchema.fromJson(command));
  }
  void play(int ticks) {
    for (int played = 0; played < ticks; ++played) recorder.step(*model);
  }
  void finish() { recorder.finish(*model); }

  std::unique_ptr<Model> model = colony::factory().create();
  Recorder recorder;
};

}  // namespace replay::test
