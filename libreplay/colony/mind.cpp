#include "colony/mind_states.h"

namespace replay::colony {
namespace {

/// How long a worker stays where it was sent before it goes back to work.
constexpr int lingerTicks = 60;

void idle(UnitActor& unit) {
  if (mind::goesToEat(unit)) return;
  unit.kind().role == UnitRole::Worker ? mind::seekWork(unit) : mind::keepWatch(unit);
}

void march(UnitActor& unit) {
  const Progress progress = unit.approach(unit.get().post, 0);
  if (progress == Progress::Going) return;
  if (progress == Progress::NoWay) unit.edit().post = nowhere;
  if (progress == Progress::NoWay || unit.kind().role != UnitRole::Worker) {
    return unit.become(MindState::Idle);
  }
  unit.become(MindState::Holding);
  unit.thinkAt(unit.after(lingerTicks));
}

void hold(UnitActor& unit) {
  if (unit.cell() != unit.get().post) return unit.become(MindState::Marching);
  unit.edit().post = nowhere;
  unit.become(MindState::Idle);
}

bool obey(UnitActor& unit, const Message& message) {
  switch (message.topic) {
    case Topic::Attacked:
      mind::takeHit(unit, message);
      break;
    case Topic::Healed:
      mind::heal(unit, message.amount);
      break;
    case Topic::Posted:
      unit.restart(MindState::Marching);
      break;
    case Topic::Hunt:
      mind::engage(unit, message.unit);
      break;
    case Topic::Recalled:
      unit.wake();
      break;
    default:
      break;
  }
  return true;
}

constexpr std::array<UnitChart<MindState>::Row, 13> mindRows = {{
    {"idle", MindState::Peaceful, idle},
    {"fetching", MindState::Peaceful, mind::fetch},
    {"delivering", MindState::Peaceful, mind::deliver},
    {"labouring", MindState::Peaceful, mind::labour},
    {"marching", MindState::Peaceful, march},
    {"holding", MindState::Peaceful, hold},
    {"eating", MindState::Peaceful, mind::eat},
    {"fighting", MindState::Alive, mind::fight, mind::breakIfWeak},
    {"fleeing", MindState::Alive, mind::flee},
    {"raiding", MindState::Peaceful, mind::raid},
    {"leaving", MindState::Alive, mind::leave},
    {"peaceful", MindState::Alive, nullptr, mind::answerAttack},
    {"alive", {}, nullptr, obey},
}};

}  // namespace

constexpr UnitChart<MindState> mindChart(mindRows);

void UnitActor::become(MindState state) {
  edit<Mind>().stack.replace(state);
  restHands();
  wake();
}

void UnitActor::interrupt(MindState state) {
  edit<Mind>().stack.push(state);
  become(state);
}

void UnitActor::resume() {
  edit<Mind>().stack.pop(MindState::Idle);
  become(get<Mind>().stack.top());
}

void UnitActor::restart(MindState state) {
  world.releaseOrder(id());
  edit().foe = {};
  edit<Mind>().stack = {};
  become(state);
}

}  // namespace replay::colony
