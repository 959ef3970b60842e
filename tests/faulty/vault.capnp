@0xd3a94f1b6c2e8a57;
# A small game about guarding a vault, for the deliberately faulty models.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("replay::vault::schema");

struct Command {
  union {
    hire :group {
      wage @0 :UInt16;
    }
    fire :group {
      unit @1 :UInt8;
    }
    move :group {
      unit @2 :UInt8;
      steps @3 :Int8;
    }
    dial :group {
      wheel @4 :UInt8;
      to @5 :UInt8;
    }
    cut :group {
      wire @6 :Wire;
    }
    pull :group {
      force @7 :Int16;
    }
    note :group {
      text @8 :Text;
    }
  }

  enum Wire {
    red @0;
    green @1;
    blue @2;
    black @3;
  }
}

struct State {
  age @0 :UInt32;
  gold @1 :Int64;
  luck @2 :UInt64;
  heat @3 :Float32;
  guards @4 :List(Guard);
  hired @5 :UInt8;
  bonus @6 :UInt32;
  dialedAt @7 :UInt32;
  cutAt @8 :UInt32;
}

struct Guard {
  id @0 :UInt8;
  x @1 :Int32;
  wage @2 :UInt16;
}

struct FirstCommand {
  # Command before its later kinds were added.
  union {
    hire :group {
      wage @0 :UInt16;
    }
    fire :group {
      unit @1 :UInt8;
    }
  }
}

struct NextCommand {
  # Command renumbered and widened, with `fire` as `dismiss`, `black` as `dark`, and no `note`.
  union {
    pull :group {
      force @0 :Int64;
    }
    cut :group {
      wire @1 :Wire;
    }
    dial :group {
      to @2 :UInt32;
      wheel @3 :UInt32;
    }
    move :group {
      steps @4 :Int32;
      unit @5 :UInt32;
    }
    dismiss :group {
      guard @6 :UInt32;
    }
    hire :group {
      wage @7 :UInt32;
    }
  }

  enum Wire {
    dark @0;
    blue @1;
    green @2;
    red @3;
  }
}

struct NextState {
  # State renumbered, with `gold` as `coins`.
  guards @0 :List(Guard);
  coins @1 :Int64;
  cutAt @2 :UInt32;
  dialedAt @3 :UInt32;
  bonus @4 :UInt32;
  hired @5 :UInt8;
  heat @6 :Float32;
  luck @7 :UInt64;
  age @8 :UInt32;
}
