// The structs of <replay/replay.h> as WebAssembly lays them out. A pointer and a size have 32 bits.

export const abiVersion = 2;

/** @typedef {{size: number, fields: {name: string, offset: number, isWide: boolean}[]}} Struct */

/**
 * @param {string} members Their names in order. A member of 64 bits ends in ":64".
 * @returns {Struct}
 */
function struct(members) {
  let size = 0;
  const fields = members.split(/\s+/).map((member) => {
    const isWide = member.endsWith(":64");
    const offset = isWide ? Math.ceil(size / 8) * 8 : size;
    size = offset + (isWide ? 8 : 4);
    return { name: member.split(":")[0], offset, isWide };
  });
  return { size: members.includes(":64") ? Math.ceil(size / 8) * 8 : size, fields };
}

const infoMembers = "name version content ticks seconds commandSchema stateSchema";
const headerMembers = `abiVersion ${infoMembers} seed:64 config firstTick:64 startState
  startStateSize metadata metadataCount attachments attachmentCount`;

export const info = struct(infoMembers);
export const header = struct(headerMembers);
export const setup = struct(
  `${headerMembers} options plugin game spareGame fork write writeContext hasLateChannels`,
);
export const host = struct("fail write reject mark breakInvariant saveGame hashChannel setImage");
export const bytes = struct("data size");
export const word = struct("value");
export const entry = struct("name data size");
export const command = struct("source payload size");
export const tick = struct("number:64 microseconds:64 commands commandCount");
export const rejection = struct("command reason");
export const marker = struct("name byGame");
export const details = struct(`rejections rejectionCount markers markerCount hashes hashCount
  attachments attachmentCount save saveSize view viewSize`);
export const field = struct("path expected actual");
export const result = struct(`verdict cause description ticks:64 hashesChecked:64 failingTick:64
  fieldsTick:64 fields fieldCount`);
export const ruling = struct(`verdict cause refused recordedVersion modelVersion seed:64
  failingTick:64 ticks:64 commands:64 rejected:64 values valueCount`);
