@0xc7e1b5a94d3f2861;
# The messages between the `replay` program and its worker processes. Both are the same build, so
# this schema is not installed and may change freely.
#
# Each struct has the members of the C++ struct of its name, in the same order: see
# libreplay/src/jobs/messages.cpp. An enum is its number, and an optional value is a list of at most
# one element.

using Cxx = import "/capnp/c++.capnp";
using Replay = import "replay.capnp";
$Cxx.namespace("replay::wire");

# To a worker: one Job, then any number of JobItems. An empty message tells it to end.

struct Job {
  task @0 :UInt8;
  inputs @1 :List(JobInput);
  inputFormat @2 :Text;
  commandSchema @3 :List(Replay.Schema);
  model @4 :ModelChoice;
  otherBuild @5 :Text;
  playback @6 :PlaybackOptions;
  output @7 :JobOutput;
  reusesProcess @8 :Bool;
  everyKeyframe @9 :Bool;
  segments @10 :List(Segment);
  sync @11 :SyncOptions;
  bless @12 :BlessOptions;
  migrate @13 :MigrateOptions;
  testCommand @14 :Text;
  plan @15 :GamePlan;
  wantsSchema @16 :Bool;
}

struct JobInput {
  name @0 :Text;
  copy @1 :Text;
  problem @2 :Message;
  expectations @3 :List(Expectation);
  excused @4 :List(UInt8);
  earlierRun @5 :List(UInt64);
}

struct Expectation { kind @0 :UInt8; place @1 :Text; text @2 :Text; moment @3 :Text; mostRejected @4 :Float64; }
struct PlaybackOptions { config @0 :List(Text); forceModel @1 :Bool; }
struct Segment { keyframe @0 :List(Int64); last @1 :List(Int64); }
struct GamePlan { seed @0 :UInt64; ticks @1 :Int64; sources @2 :List(Text); }
struct MigrateOptions { mapping @0 :Mapping; allowLoss @1 :Bool; }
struct Mapping { commands @0 :List(Rename); state @1 :List(Rename); }
struct Rename { path @0 :Text; newName @1 :List(Text); }

struct ModelChoice {
  name @0 :Text;
  content @1 :Text;
  timeoutMilliseconds @2 :Int64;
  startTimeoutMilliseconds @3 :List(Int64);
}

struct JobOutput {
  paths @0 :List(Text);
  sharedFile @1 :Text;
  format @2 :Text;
  compression @3 :UInt8;
  overwrite @4 :Bool;
  createsFolders @5 :Bool;
  isDryRun @6 :Bool;
}

struct SyncOptions {
  checks @0 :List(UInt8);
  rollback @1 :Int64;
  saveInterval @2 :Int64;
  restartInterval @3 :Int64;
  waitsForClock @4 :Bool;
  earlierRun @5 :List(UInt64);
}

struct BlessOptions {
  acceptRejections @0 :Bool;
  acceptDivergence @1 :Bool;
  alwaysWrite @2 :Bool;
  waitsForClock @3 :Bool;
  addsHistory @4 :Bool;
  form @5 :UInt8;
  onlyTestsExpectations @6 :Bool;
}

struct JobItem { index @0 :UInt64; candidate @1 :Candidate; mode @2 :UInt8; saveUpTo @3 :List(Int64); }
struct Candidate { picks @0 :Data; ticks @1 :Int64; }

# From a worker.

struct WorkerReply { result @0 :JobResult; isFinal @1 :Bool; nextItem @2 :List(UInt64); isLast @3 :Bool; }

struct JobResult {
  error @0 :List(JobError);
  notes @1 :List(Message);
  check @2 :CheckResult;
  sync @3 :List(SyncReport);
  migration @4 :List(Migration);
  droppedBlockTypes @5 :List(UInt16);
  commands @6 :UInt64;
  rejectedCommands @7 :UInt64;
  commandSchema @8 :List(Replay.Schema);
  outcomes @9 :List(Outcomes);
  seconds @10 :Float64;
  startSeconds @11 :Float64;
}

struct Outcomes {
  expectationsMet @0 :Int64;
  broken @1 :List(BrokenExpectation);
  problem @2 :List(Problem);
  rejectedNow @3 :Share;
  rejectedWhenRecorded @4 :Share;
}

struct BrokenExpectation { place @0 :Text; expected @1 :Text; actual @2 :Text; tick @3 :Int64; }
struct Share { rejected @0 :Int64; commands @1 :Int64; }

struct JobError { problem @0 :Problem; tick @1 :List(Int64); }
struct Problem { code @0 :UInt8; file @1 :Text; place @2 :Text; cause @3 :Message; failure @4 :Failure; }
struct Message { text @0 :Text; file @1 :Text; remedies @2 :List(Mention); }
struct Mention { remedy @0 :UInt8; start @1 :UInt32; size @2 :UInt32; }
struct Failure { kind @0 :UInt8; details @1 :List(Text); place @2 :Text; log @3 :List(Text); }

struct CheckResult {
  verdict @0 :UInt8;
  cause @1 :Message;
  failingTick @2 :List(Int64);
  divergence @3 :UInt8;
  fields @4 :FieldDifferences;
  fieldsTick @5 :List(Int64);
  commandsAround @6 :List(ShownCommand);
  lastAgreeingTick @7 :List(Int64);
  agreesAgainTick @8 :List(Int64);
  ticks @9 :Int64;
  complete @10 :Bool;
  hashesChecked @11 :Int64;
  keyframesChecked @12 :Int64;
  keyframesSkipped @13 :Int64;
  uncheckedChannels @14 :List(Text);
  notes @15 :List(Message);
  suspects @16 :FieldDifferences;
  channels @17 :List(Text);
  failure @18 :Failure;
  comparesBuilds @19 :Bool;
}

struct FieldDifferences { listed @0 :List(FieldDifference); total @1 :UInt64; }
struct FieldDifference { path @0 :Text; a @1 :Text; b @2 :Text; ulps @3 :List(UInt64); }
struct ShownCommand { tick @0 :Int64; source @1 :Text; json @2 :Text; rejection @3 :List(Text); }

struct SyncReport {
  result @0 :CheckResult;
  passed @1 :List(UInt8);
  skipped @2 :List(UInt8);
  check @3 :List(UInt8);
  loads @4 :Int64;
  loadsAfterRestart @5 :Int64;
  plainRun @6 :UInt64;
}

struct Migration {
  blessing @0 :Blessing;
  converted @1 :Bool;
  commands @2 :Int64;
  droppedCommands @3 :Int64;
  losses @4 :List(Loss);
  unmatched @5 :List(Text);
}

struct Loss { what @0 :Text; count @1 :Int64; }

struct Blessing {
  changes @0 :Changes;
  refusal @1 :CheckResult;
  written @2 :Bool;
  droppedBlocks @3 :Int64;
  outcomes @4 :Outcomes;
}

struct Changes {
  ticks @0 :Int64;
  hadHashes @1 :Bool;
  header @2 :Bool;
  firstTick @3 :List(Int64);
  firstDivergentTick @4 :List(Int64);
  hashes @5 :Int64;
  keyframes @6 :Int64;
  markers @7 :Int64;
  nowRejected @8 :Int64;
  nowAccepted @9 :Int64;
  reworded @10 :Int64;
  firstNowRejected @11 :List(ShownCommand);
  fields @12 :FieldDifferences;
  fieldsTick @13 :List(Int64);
  history @14 :Int64;
  channelHashes @15 :Int64;
  form @16 :Bool;
  markerMoves @17 :List(MarkerMove);
  finalState @18 :FieldDifferences;
  rejectedBefore @19 :Share;
  rejectedNow @20 :Share;
  cause @21 :Text;
  causeIsExact @22 :Bool;
}

struct MarkerMove { name @0 :Text; was @1 :List(Int64); now @2 :List(Int64); }
