@0xc6a4863ef81bfc03;
# The commands of an FCEUX movie. A tick is a frame, and has at most one command from each source:
# "console", and the ports "p1" to "p4". A source without one has nothing pressed in that frame.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("replay::fm2");

struct NesInput {
  union {
    pad :group {
      a @0 :Bool;
      b @1 :Bool;
      select @2 :Bool;
      start @3 :Bool;
      up @4 :Bool;
      down @5 :Bool;
      left @6 :Bool;
      right @7 :Bool;
    }
    console :group {
      # Applied at the start of the frame.
      reset @8 :Bool;
      power @9 :Bool;
      insertDisk @10 :Bool;
      selectDisk @11 :Bool;
      insertCoin @12 :Bool;
      otherBits @13 :UInt16;  # The movie's command bits from 32 up, divided by 32.
    }
    zapper :group {
      x @14 :UInt8;
      y @15 :UInt8;
      button @16 :UInt8;
      flag @17 :UInt8;  # This and the counter are internal to FCEUX.
      counter @18 :UInt64;
    }
  }
}
