#include <replay/recorder.h>

#include <cstdio>

int main() {
  replay::Recorder recorder("from_cpp.rply",
                            {.model = {.name = "pong", .commandSchema = replay::Schema::json()}},
                            {.throwsOnFailure = false});
  recorder.add(recorder.source("p1"), replay::asBytes("[1]"));
  recorder.beginTick();
  recorder.setHash(42);
  recorder.finish();
  if (recorder.failure() == nullptr) return 0;
  std::fprintf(stderr, "%s\n", recorder.failure()->what());
  return 1;
}
