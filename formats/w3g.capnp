@0x8f116f8a318ba2f7;
# The commands of a Warcraft III replay. A tick is a time slot.
#
# An action's struct lists its fields in the order and at the widths of the game's own bytes, and
# the converter works from that. A field that a version of the game lacks is zero.
#
# An object is the game's two 32-bit ids in one Int64, and -1 is none. An order or a type is four
# letters, the first in the highest byte (0x6f70656f is "opeo"), or a number from 0xd0000 up
# (0xd0003 is a right click).

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("replay::w3g");

struct Action {
  opensBlock @0 :Bool;  # The first action of a command block. A change of player also opens one.
  loading @1 :Bool;  # A chat or a leave that came before the first time slot.

  union {
    unknown @2 :Data;  # The rest of a block, from an action whose layout is not known.
    emptyBlock @3 :Void;
    unknownBlocks @4 :Data;  # The rest of a time slot, where that is not a whole block.

    # These four follow their time slot.
    chat @5 :Chat;
    leave @6 :Leave;
    countdown @7 :Countdown;
    otherRecord @8 :Data;  # With its id.

    pause @9 :Void;
    resume @10 :Void;
    setSpeed @11 :SetSpeed;
    faster @12 :Void;
    slower @13 :Void;
    saveGame @14 :SaveGame;
    saveFinished @15 :SaveFinished;

    order @16 :Order;
    orderAtPoint @17 :OrderAtPoint;
    orderAtObject @18 :OrderAtObject;
    giveItem @19 :GiveItem;
    orderInFog @20 :OrderInFog;
    orderAtObjectInFog @21 :OrderAtObjectInFog;

    select @22 :Select;
    assignGroup @23 :AssignGroup;
    selectGroup @24 :SelectGroup;
    selectSubgroup @25 :SelectSubgroup;
    selectSubgroupByIndex @26 :SelectSubgroupByIndex;  # Before 1.14b.
    refreshSubgroup @27 :Void;
    selectionEvent @28 :SelectObject;
    selectItem @29 :SelectObject;
    cancelRevival @30 :OnObject;
    removeFromQueue @31 :RemoveFromQueue;

    cheatCooldown @32 :Void;
    cheatUnknown @33 :OnObject;
    cheatDefeat @34 :Void;
    cheatFastBuild @35 :Void;
    cheatFastDecay @36 :Void;
    cheatFood @37 :Void;
    cheatGodMode @38 :Void;
    cheatGold @39 :CheatResources;
    cheatLumber @40 :CheatResources;
    cheatMana @41 :Void;
    cheatNoDefeat @42 :Void;
    cheatNoVictory @43 :Void;
    cheatResearch @44 :Void;
    cheatResources @45 :CheatResources;
    cheatTimeOfDay @46 :CheatTimeOfDay;
    cheatRevealMap @47 :Void;
    cheatTechTree @48 :Void;
    cheatUpgrades @49 :Void;
    cheatVictory @50 :Void;

    setAlliance @51 :SetAlliance;
    sendResources @52 :SendResources;
    triggerChat @53 :TriggerChat;
    escape @54 :Void;
    triggerResume @55 :TriggerResume;
    triggerReady @56 :OnObject;
    trackableHit @57 :OnObject;
    trackableTrack @58 :OnObject;
    openSkillMenu @59 :Void;
    openBuildMenu @60 :Void;
    ping @61 :Ping;
    dialogButton @62 :DialogButton;
    dialogAnyButton @63 :DialogButton;

    storeInteger @64 :StoreInteger;
    storeReal @65 :StoreReal;
    storeBoolean @66 :StoreBoolean;
    clearInteger @67 :CacheKey;
    clearReal @68 :CacheKey;
    clearBoolean @69 :CacheKey;
    clearUnit @70 :CacheKey;

    arrowKey @71 :ArrowKey;
    mouseEvent @72 :MouseEvent;
    platformMessage @73 :PlatformMessage;
    syncData @74 :SyncData;
    frameEvent @75 :FrameEvent;
    keyEvent @76 :KeyEvent;
    commandCard @77 :CommandCard;
  }
}

struct Chat {
  flags @0 :UInt8 = 0x20;  # 0x10 in the lobby, where there is no audience.
  audience @1 :UInt32;  # 0 all, 1 allies, 2 observers, or 3 plus a slot.
  text @2 :Text;
  padding @3 :Data;  # What follows the text's terminator.
}
struct Leave { reason @0 :UInt32; result @1 :UInt32; counter @2 :UInt32; }
struct Countdown { mode @0 :UInt32; seconds @1 :UInt32; }

struct SetSpeed { speed @0 :UInt8; }
struct SaveGame { name @0 :Text; fileName @1 :Text; quickSave @2 :UInt8; }
struct SaveFinished { result @0 :UInt32; }

struct Order { flags @0 :UInt16; order @1 :UInt32; agent @2 :Int64; }
struct OrderAtPoint {
  flags @0 :UInt16; order @1 :UInt32; agent @2 :Int64; x @3 :Float32; y @4 :Float32;
}
struct OrderAtObject {
  flags @0 :UInt16; order @1 :UInt32; agent @2 :Int64; x @3 :Float32; y @4 :Float32;
  target @5 :Int64;
}
struct GiveItem {
  flags @0 :UInt16; order @1 :UInt32; agent @2 :Int64; x @3 :Float32; y @4 :Float32;
  target @5 :Int64; item @6 :Int64;
}
struct OrderInFog {
  flags @0 :UInt16; order @1 :UInt32; agent @2 :Int64; x @3 :Float32; y @4 :Float32;
  targetType @5 :UInt32; targetFlags @6 :UInt32; targetCategory @7 :UInt32; targetOwner @8 :UInt8;
  targetX @9 :Float32; targetY @10 :Float32;
}
struct OrderAtObjectInFog {
  flags @0 :UInt16; order @1 :UInt32; agent @2 :Int64; x @3 :Float32; y @4 :Float32;
  targetType @5 :UInt32; targetFlags @6 :UInt32; targetCategory @7 :UInt32; targetOwner @8 :UInt8;
  targetX @9 :Float32; targetY @10 :Float32; target @11 :Int64;
}

struct Select {
  mode @0 :UInt8;  # 1 adds and 2 removes.
  objects @1 :List(Int64);
}
struct AssignGroup { group @0 :UInt8; objects @1 :List(Int64); }
struct SelectGroup { group @0 :UInt8; mode @1 :UInt8; }
struct SelectSubgroup { type @0 :UInt32; object @1 :Int64; }
struct SelectSubgroupByIndex { index @0 :UInt8; }
struct SelectObject { mode @0 :UInt8; object @1 :Int64; }
struct OnObject { object @0 :Int64; }
struct RemoveFromQueue { position @0 :UInt8; type @1 :UInt32; }

struct CheatResources { player @0 :UInt8; amount @1 :Int32; }
struct CheatTimeOfDay { hour @0 :Float32; }

struct SetAlliance { slot @0 :UInt8; flags @1 :UInt32; }
struct SendResources { slot @0 :UInt8; gold @1 :UInt32; lumber @2 :UInt32; }
struct TriggerChat { event @0 :Int64; text @1 :Text; }
struct TriggerResume { thread @0 :Int64; counter @1 :UInt32; }
struct Ping { x @0 :Float32; y @1 :Float32; seconds @2 :Float32; }
struct DialogButton { first @0 :Int64; second @1 :Int64; }

struct StoreInteger { cache @0 :Text; mission @1 :Text; key @2 :Text; value @3 :Int32; }
struct StoreReal { cache @0 :Text; mission @1 :Text; key @2 :Text; value @3 :Float32; }
struct StoreBoolean { cache @0 :Text; mission @1 :Text; key @2 :Text; value @3 :UInt8; }
struct CacheKey { cache @0 :Text; mission @1 :Text; key @2 :Text; }

struct ArrowKey { event @0 :UInt8; }
struct MouseEvent { event @0 :UInt8; x @1 :Float32; y @2 :Float32; button @3 :UInt8; }
struct PlatformMessage { command @0 :UInt32; argument @1 :UInt32; data @2 :Data; }
struct SyncData { prefix @0 :Text; data @1 :Text; fromServer @2 :UInt32; }
struct FrameEvent { frame @0 :Int64; event @1 :UInt32; value @2 :Float32; text @3 :Text; }
struct KeyEvent { object @0 :Int64; event @1 :UInt32; key @2 :UInt32; modifiers @3 :UInt32; }
struct CommandCard { object @0 :Int64; ability @1 :UInt32; order @2 :UInt32; }
