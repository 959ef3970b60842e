@0xb7e41c09a5d3f862;
# The commands and the state of the colony, which docs/colony.md describes. Kinds and goods are
# named as in the rules. An id of 0 means none. Fields whose names end in "At" hold a value of
# State.age, or 4294967295 for never.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("replay::colony::schema");

struct Command {
  union {
    move :group {
      unit @0 :UInt32;
      x @1 :Int16;
      y @2 :Int16;
    }
    march :group {
      units @3 :List(UInt32);
      x @4 :Int16;
      y @5 :Int16;
    }
    haul :group {
      goods @6 :Text;
      amount @7 :UInt16;
      from @8 :UInt32;  # Buildings.
      to @9 :UInt32;
    }
    cancel :group {
      order @10 :UInt32;
    }
    build :group {
      kind @11 :Text;
      x @12 :Int16;
      y @13 :Int16;
    }
    demolish :group {
      building @14 :UInt32;
    }
    batch :group {
      commands @15 :List(Command);  # Of the six kinds above.
    }
    undo @16 :Void;
    redo @17 :Void;
    attack :group {
      units @18 :List(UInt32);
      target @19 :UInt32;
    }
    cast :group {
      unit @20 :UInt32;
      target @21 :UInt32;
    }
    recruit :group {
      kind @22 :Text;
      hall @23 :UInt32;
    }
    save :group {
      slot @24 :Text;
    }
    load :group {
      slot @25 :Text;
    }
    chat :group {
      text @26 :Text;
    }
  }
}

struct State {
  seed @0 :UInt64;  # The terrain follows from it and the number of camps.
  camps @1 :UInt16;
  age @2 :UInt32;  # Steps since the founding. Loading a slot turns it back.
  random @3 :UInt64;
  players @4 :List(Player);  # These five lists are sorted by id.
  workers @5 :List(Unit);  # Every unit that belongs to a player.
  raiders @6 :List(Unit);
  buildings @7 :List(Building);
  orders @8 :List(Order);
  freeUnits @9 :List(UInt32);  # The ids that will be handed out again, first to last.
  freeBuildings @10 :List(UInt32);
  freeOrders @11 :List(UInt32);
  messages @12 :List(Message);  # To be read in the next step.
  ledger @13 :List(Account);
  slots @14 :List(Slot);  # Sorted by name.
}

struct Player {
  id @0 :UInt8;  # The seat.
  delivered @1 :UInt32;
  built @2 :UInt32;
  crafted @3 :UInt32;
  defeated @4 :UInt32;
  tickets @5 :UInt32;  # How many haul commands it has given.
  said @6 :Text;
  undo @7 :List(List(Edit));  # The next to be applied is last.
  redo @8 :List(List(Edit));
}

struct Unit {
  id @0 :UInt32;
  kind @1 :Text;
  owner @2 :UInt8;
  x @3 :Int16;
  y @4 :Int16;
  health @5 :UInt8;
  mind @6 :Text;  # A stack of state names, the current one last: "delivering eating".
  legs @7 :Text;
  hands @8 :Text;
  mindAt @9 :UInt32;
  legsAt @10 :UInt32;
  handsAt @11 :UInt32;
  goalX @12 :Int16;
  goalY @13 :Int16;
  closeness @14 :UInt8;  # How near to its goal is near enough.
  stepsLeft @15 :UInt16;
  postX @16 :Int16 = -1;  # Where it was told to go; for a raider, the way out.
  postY @17 :Int16 = -1;
  home @18 :UInt32;
  order @19 :UInt32;
  from @20 :UInt32;
  to @21 :UInt32;
  goods @22 :Text;
  load @23 :UInt16;
  foe @24 :UInt32;
  hungryAt @25 :UInt32;
  abilityAt @26 :UInt32;
  givesUpAt @27 :UInt32;
  recruited @28 :Bool;
}

struct Building {
  id @0 :UInt32;
  kind @1 :Text;
  owner @2 :UInt8;
  x @3 :Int16;
  y @4 :Int16;
  health @5 :UInt16;
  state @6 :Text;
  readyAt @7 :UInt32;
  stock @8 :List(Amount);
  supply @9 :UInt32;  # Its order for what it lacks.
  shipment @10 :UInt32;  # Its order to take away what it has made.
  raidAt @11 :UInt32;  # The last three are for halls.
  vacancies @12 :UInt16;
  recruits @13 :UInt8;
}

struct Amount {
  goods @0 :Text;
  amount @1 :UInt16;
}

struct Order {
  id @0 :UInt32;
  owner @1 :UInt8;
  purpose @2 :Purpose;
  goods @3 :Text;
  amount @4 :UInt8;
  from @5 :UInt32;
  to @6 :UInt32;
  worker @7 :UInt32;
  ticket @8 :UInt32;  # Names a player's order across undo and redo, which change its id.

  enum Purpose {
    command @0;
    supply @1;
    labour @2;
  }
}

struct Message {
  topic @0 :Topic;
  to @1 :UInt32;  # A unit or, for the last three topics, a building.
  unit @2 :UInt32;  # The unit that it is about.
  amount @3 :UInt16;
  seat @4 :UInt8;  # On whose behalf it was sent.

  enum Topic {
    attacked @0;
    healed @1;
    stunned @2;
    posted @3;
    hunt @4;
    wayChanged @5;
    recalled @6;
    battered @7;
    raised @8;
    trodden @9;
  }
}

struct Account {
  goods @0 :Text;
  made @1 :UInt32;
  used @2 :UInt32;
}

struct Slot {
  name @0 :Text;
  state @1 :Data;  # A State with no slots.
}

struct Edit {
  # One change that an undo or a redo would make. It names buildings by their cells.
  action @0 :Action;
  subject @1 :UInt32;  # A unit, or an order's ticket.
  kind @2 :Text;  # Of building or of goods.
  x @3 :Int16;  # The post, the building, or where the goods come from.
  y @4 :Int16;
  otherX @5 :Int16 = -1;  # The post that the unit must still have, or where the goods go.
  otherY @6 :Int16 = -1;
  amount @7 :UInt8;
  finished @8 :Bool;
  health @9 :UInt16;
  stock @10 :List(Amount);

  enum Action {
    post @0;
    place @1;
    remove @2;
    addOrder @3;
    dropOrder @4;
  }
}
