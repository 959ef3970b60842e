@0xb0303558a9dd5868;
# The commands of a Doom or Heretic demo: one for each player in each tic.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("replay::lmp");

struct Ticcmd {
  # A replay's own schema leaves out the groups that its kind of demo lacks.

  forward @0 :Int8;  # Running is 50. -128 would read as the end of the demo.
  strafe @1 :Int8;  # Right is positive, and running is 40.
  turn @2 :Int16;  # Left is positive, and a circle is 65536. Without longtics, a multiple of 256.

  fire @3 :Bool;
  use @4 :Bool;
  changeWeapon @5 :Bool;
  weapon @6 :UInt8;  # Up to 15.
  special @7 :Special;  # Takes the place of the four fields above.
  specialSlot @8 :UInt8;  # Up to 31.

  heretic :group {
    lookFly @9 :UInt8;
    artifact @10 :UInt8;
  }

  dsda :group {
    jump @11 :Bool;
    save @12 :Bool;
    load @13 :Bool;
    god @14 :Bool;
    noClip @15 :Bool;
    look @16 :Bool;
    otherActions @17 :UInt8;  # The top two action bits.
    saveSlot @18 :UInt8;  # Only with save.
    loadSlot @19 :UInt8;  # Only with load.
    lookAngle @20 :Int16;  # Only with look.
  }

  enum Special { none @0; event0 @1; pause @2; saveGame @3; event3 @4; }
}
