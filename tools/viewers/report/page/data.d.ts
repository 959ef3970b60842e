// The data that the C++ files of the folder above put into the page.

/** Deflated, then encoded in base64. It holds JSON, unless a comment says otherwise. */
type Packed = string;

interface PageData {
  finding: Finding;
  /** One, or two that are compared. */
  sides: Side[];
  /** One for each side, or one for both. */
  replays: Replay[];
}

interface Finding {
  tone: "good" | "unknown" | "bad";
  headline: string;
  tick: number | null;
  reproduce: string;
  remarks: string[];
  /** Empty unless the page is about a match. */
  groups: Group[];
  commands: [source: string, json: string][];
  tables: FindingTable[];
  leads: Lead[];
  /** Where the game crashed or hung, and what it printed last. */
  stack: Frame[];
  log: string[];
}

interface Group {
  label: string;
  verdict: string;
  files: [name: string, about: string][];
}

/** Each part is empty if it is not known. */
type Frame = [place: string, inFunction: string];

interface Lead {
  why: string;
  /** If so, its values are those before and after the write, and not those of two builds. */
  isWriter: boolean;
  isChanged: boolean;
  source: string;
  values: FindingRow[];
  /** It is never empty, and its first frame is the place. */
  stack: Frame[];
}

interface FindingTable {
  sort: "fields" | "suspects" | "commands" | "other";
  title: string;
  tick: number | null;
  total: number;
  rows: Packed;
}
type OpenTable = Omit<FindingTable, "rows"> & { rows: FindingRow[] };
/** A value is empty on a side that has no such field or command. */
type FindingRow = [place: string, a: string, b: string];

interface Side {
  label: string;
  states: States | null;
  pictures: Pictures | null;
  /** What the game rejected when it played the replay anew, if that is worth telling. */
  rejections: { lastTick: number; bySource: number[] } | null;
  notes: string[];
  drawNote: string;
}

interface Samples {
  spacing: number;
  ticks: number[];
  /** A letter for each tick: h for history, m for the model, k for a keyframe. */
  origins: string;
}

interface States extends Samples {
  isPartial: boolean;
  /** Each ends with the sample that the next starts with. */
  segments: { first: number; fields: Packed }[];
}
type PackedFields = [parents: number[], labels: string[], steps: number[][], values: string[][]];

interface Pictures extends Samples {
  mostShapes: number | null;
  /** `rgb` holds bytes. They are XORed with those of the image `base`, if there is one. */
  images: { width: number; height: number; base: number | null; rgb: Packed }[];
  segments: { first: number; pictures: Packed }[];
}
type Shape = [
  kind: number,
  x: number,
  y: number,
  width: number,
  height: number,
  colour: number,
  label: string,
];
type Picture = [width: number, height: number, shapes: Shape[], image: number | null];

interface Replay {
  name: string;
  model: string;
  firstTick: number;
  ticks: number;
  microseconds: number | null;
  isComplete: boolean;
  /** From this tick on, the commands were only predicted. */
  firstPredicted: number | null;
  commands: number;
  rejected: number;
  facts: [name: string, value: string][];
  sources: { name: string; commands: number; rejected: number; about: string }[];
  sourcesNote: string;
  kinds: string[];
  markerCount: number;
  markers: [tick: number, name: string][];
  times: { errorMicroseconds: number; stretches: Packed } | null;
  chat: { count: number; lines: Packed } | null;
  /** `cells` has four numbers for each count: bins since the last, source, kind and the count. */
  activity: { sources: string[]; kinds: string[]; ticksPerBin: number; cells: Packed };
  controls: { ticksPerBin: number; isPartial: boolean; sources: string[]; lanes: Packed } | null;
  pages: { firstTick: number; lastTick: number; count: number; columns: Packed }[];
}
type Stretch = [firstTick: number, startMicroseconds: number, tickMicroseconds: number];
type ChatLine = [tick: number, source: string, text: string];
type PackedCommands = [
  tickSteps: number[],
  sources: string[],
  kinds: string[],
  jsons: string[],
  rejections: (string | null)[],
];

interface ControlLane {
  source: string;
  name: string;
  isAxis: boolean;
  /** Four numbers for each run: ticks since the last, ticks to its end, least and most value. */
  runs: number[];
}
