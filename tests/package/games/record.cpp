#include <replay/recorder.h>

int main() {
  replay::Recorder recorder("from_cpp.rply",
                            {.model = {.name = "pong", .commandSchema = replay::Schema::json()}});
  recorder.add(recorder.source("p1"), replay::asBytes("[1]"));
  recorder.beginTick();
  recorder.setHash(42);
  recorder.finish();
}
