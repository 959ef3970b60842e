@0xd3c1a7e54b90f216;
# The bodies of a .rply file's blocks. rply.md gives the framing, the order of blocks and the
# chunk codec. Names are Text, but need not be UTF-8: foreign games' names are kept as they are.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("replay::format");

struct Header {
  model @0 :Text;
  modelVersion @1 :Text;
  content @2 :Text;  # A fingerprint of external content, such as a ROM.
  rateTicks @3 :UInt32;  # rateTicks steps take rateSeconds of game time; 0 and 1 if unknown.
  rateSeconds @4 :UInt32;
  seed @5 :UInt64;
  config @6 :Text;
  metadata @7 :List(Property);  # Sorted by key, each key once.
  commandSchema @8 :Schema;
  stateSchema @9 :Schema;  # Describes views.
  firstTick @10 :Int64;
  startState @11 :Data;  # If not null, the save to load before firstTick.
  startUnknown @12 :Bool;  # A clip with no start state, which cannot be re-simulated.
  sources @13 :List(Source);
  attachments @14 :List(Attachment);
  startMicroseconds @15 :Int64;  # Where ticks have lengths, the game time before firstTick; 0 to 2^60.

  struct Property {
    key @0 :Text;
    value @1 :Text;
  }
}

struct Schema {
  # A Cap'n Proto schema with its generics resolved, reduced to what a reader needs.

  encoding @0 :Encoding;
  structs @1 :List(Struct);  # The first is the root.
  enums @2 :List(List(Text));  # The names of each enum, by value.

  enum Encoding { raw @0; json @1; capnp @2; packed @3; }

  enum Kind {
    void @0; bool @1; int8 @2; int16 @3; int32 @4; int64 @5; uint8 @6; uint16 @7; uint32 @8;
    uint64 @9; float32 @10; float64 @11; enum @12; text @13; data @14; struct @15; anyPointer @16;
    group @17;
  }

  struct Struct {
    # Also a group, which has the sizes of its holder and comes after it in the list.
    name @0 :Text;
    dataWords @1 :UInt16;
    pointers @2 :UInt16;
    discriminantOffset @3 :UInt32;  # In multiples of 16 bits.
    fields @4 :List(Field);
  }

  struct Field {
    name @0 :Text;
    kind @1 :Kind;
    listDepth @2 :UInt8;  # 2 for List(List(kind)).
    index @3 :UInt16;  # Into structs or enums.
    discriminant @4 :UInt16 = 0xffff;  # The default: not a member of the union.
    offset @5 :UInt32;  # In multiples of the field's width, or a position among the pointers.
    defaultBits @6 :UInt64;  # Stored values are XORed with this.
    defaultMessage @7 :Data;  # A message whose root is what a null pointer stands for.
  }
}

struct Source {
  name @0 :Text;
  tick @1 :Int64;  # When it joined; unused in the header.
}

struct Attachment {
  name @0 :Text;
  data @1 :Data;
  tick @2 :UInt32;  # In Notes, counted from the chunk's first tick; unused elsewhere.
}

struct Sources {
  # Those that join during the next chunk.
  firstId @0 :UInt32;
  sources @1 :List(Source);
}

struct Notes {
  # Ticks count from the first of the chunk before. Every list is in the order of its ticks.
  rejections @0 :List(Rejection);
  markers @1 :List(Marker);
  attachments @2 :List(Attachment);
  tickLengths @3 :List(UInt32);  # Empty, or for each tick its microseconds plus 1, or 0 for none.
  reasons @4 :List(Text);
  firstTick @5 :Int64;  # That of the chunk before.

  struct Rejection {
    tick @0 :UInt32;
    command @1 :UInt32;  # The position among its tick's commands.
    reason @2 :UInt32;  # Into reasons.
  }

  struct Marker {
    tick @0 :UInt32;
    name @1 :Text;
    byModel @2 :Bool;
  }
}

struct Hashes {
  # The hashes of the chunk before, in order. The two lists have an element for each hash.
  shapes @0 :List(Shape);
  shapeOfHash @1 :List(UInt16);  # Into shapes.
  tickSteps @2 :List(UInt32);  # Ticks since the hash before, or since the chunk's first tick.
  values @3 :Data;  # One after another.
  firstTick @4 :Int64;  # That of the chunk before.

  struct Shape {
    channel @0 :Text;
    bytes @1 :UInt32;
    span @2 :UInt8;  # If not 0, the value is a mix of the hashes of this many ticks.
    byModel @3 :Bool;  # A named channel that the game gave.
  }
}

struct Keyframe {
  save @0 :Data;
  view @1 :Data;  # Null if the view is the save.
  tick @2 :Int64;  # The last of the chunk before.
  # If not 0, save and view are byte patches to the keyframe that is this many ticks earlier.
  baseDistance @3 :UInt32;
}

struct History {
  firstTick @0 :Int64;  # That of the chunk before.
  lengths @1 :List(UInt32);  # For each tick of the chunk, its entry's length plus 1, or 0 for none.
  entries @2 :Data;  # One after another.
}

struct Trailer {
  attachments @0 :List(Attachment);
}

struct IndexEntry {
  tick @0 :Int64;  # The first that is read from here.
  offset @1 :UInt64;  # Of a block, from the start of the file.
  sequence @2 :UInt32;  # Of that block.
  keyframeDistance @3 :UInt32;  # From the latest keyframe before tick, to tick; 0 if there is none.
}

struct IndexPage {
  entries @0 :List(IndexEntry);
}

struct Index {
  pages @0 :List(IndexEntry);  # Each points to an IndexPage block, and has its first entry's tick.
  entries @1 :List(IndexEntry);  # Those after the last page. The last is one past the last tick.
  lateSources @2 :List(Source);  # All that are not in the header.
}
