@0x9f94bf81facc3174;
# The commands of an emulator. A tick is a frame. The sources "p1", "p2" and so on are the ports,
# and one with no command has nothing pressed in that frame.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("replay::libretro");

struct RetroInput {
  union {
    pad :group {
      # In the order of libretro's button ids.
      b @0 :Bool;
      y @1 :Bool;
      select @2 :Bool;
      start @3 :Bool;
      up @4 :Bool;
      down @5 :Bool;
      left @6 :Bool;
      right @7 :Bool;
      a @8 :Bool;
      x @9 :Bool;
      l @10 :Bool;
      r @11 :Bool;
      l2 @12 :Bool;
      r2 @13 :Bool;
      l3 @14 :Bool;
      r3 @15 :Bool;
    }
    reset @16 :Void;  # The console's button, pressed before the frame. Any source may send it.
  }
}
