@0x8130cae67d63f274;

struct Control {
  union {
    throttle @0 :UInt8;  # From 0 to 9. It holds until the next one.
    dump @1 :UInt32;     # Fuel to throw overboard, which makes the craft lighter.
  }
}

struct Craft {
  height @0 :Int64;  # Millimetres.
  speed @1 :Int64;   # Millimetres a second, upwards.
  fuel @2 :Int64;    # Grams.
  throttle @3 :UInt8;
  random @4 :UInt64;
  phase @5 :Phase;

  enum Phase {
    flying @0;
    landed @1;
    crashed @2;
  }
}
