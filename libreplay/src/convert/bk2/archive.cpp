#include "convert/bk2/archive.h"

#include <fmt/format.h>
#include <zip.h>

#include <array>
#include <tuple>

#include "convert/byte_reader.h"
#include "convert/zlib_stream.h"
#include "core/limits.h"
#include "core/work.h"
#include "os/memory_io.h"
#include "replay/error.h"

namespace replay::bk2 {
namespace {

using Archive = std::unique_ptr<zip_t, void (*)(zip_t*)>;
using Source = std::unique_ptr<zip_source_t, void (*)(zip_source_t*)>;

[[noreturn]] void damaged(std::string_view part, std::string_view cause) {
  throw Error(ErrorCode::Corrupt,
              fmt::format("{} cannot be read ({}); get another copy", part, cause));
}

[[noreturn]] void tooLarge(std::string_view member, std::uint64_t mostBytes) {
  throw Error(ErrorCode::Limit,
              fmt::format("\"{}\" unpacks past the limit of {} MiB; check that this is a movie",
                          member, mostBytes / limits::mebibyte));
}

/// Borrows `bytes`.
Source sourceOf(Bytes bytes) {
  Source source(zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr), zip_source_free);
  if (source == nullptr) throw std::bad_alloc();
  return source;
}

/// Null if `source` is no archive.
Archive archiveOn(const Source& source, int flags) {
  Archive archive(zip_open_from_source(source.get(), flags, nullptr), zip_discard);
  if (archive != nullptr) zip_source_keep(source.get());
  return archive;
}

class MemberInput final : public Input {
 public:
  MemberInput(zip_t* archive, std::size_t index, std::string name, std::uint64_t mostBytes,
              std::uint64_t workLimit)
      : file_(zip_fopen_index(archive, index, 0), zip_fclose),
        member_(zip_get_name(archive, index, ZIP_FL_ENC_RAW)),
        name_(std::move(name)),
        mostBytes_(mostBytes),
        workLimit_(workLimit) {
    if (file_ == nullptr) damaged('"' + member_ + '"', zip_strerror(archive));
  }

  [[nodiscard]] const std::string& name() const override { return name_; }
  std::size_t read(std::span<std::uint8_t> buffer) override {
    const zip_int64_t count = zip_fread(file_.get(), buffer.data(), buffer.size());
    if (count < 0) damaged('"' + member_ + '"', zip_file_strerror(file_.get()));
    bytesRead_ += count;
    if (bytesRead_ > mostBytes_) tooLarge(member_, mostBytes_);
    // A log is read up to four times. Deflate cannot get this far, but a ZIP has other methods.
    work::require(4 * bytesRead_, workLimit_, "its compressed members");
    return count;
  }

 private:
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file_;
  std::string member_;
  std::string name_;
  std::uint64_t mostBytes_;
  std::uint64_t workLimit_;
  std::uint64_t bytesRead_ = 0;
};

/// Appends as much of a deflated member as `in` has, up to `room`. Returns whether that was all.
bool inflateMember(ByteReader& in, std::string_view member, std::size_t room, Buffer& out) {
  Inflater inflater(Inflater::Wrapper::None);
  for (std::array<std::uint8_t, 1 << 15> piece;;) {
    const Inflater::Result result = inflater.inflate(in.rest(), piece);
    if (result.damaged) damaged(fmt::format("\"{}\"", member), "it does not inflate");
    in.take(result.consumed);
    appendBytes(out, Bytes(piece).first(result.produced));
    if (out.size() > room) tooLarge(member, limits::blockBytes);
    if (result.finished || result.produced == 0) return result.finished;
  }
}

/// Lets libzip read an Input. No exception may cross it, so a failure waits here.
struct Feed {
  static zip_int64_t call(void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    Feed& feed = *static_cast<Feed*>(self);
    try {
      return feed.answer(data, size, command);
    } catch (...) {
      feed.failure = std::current_exception();
      return -1;
    }
  }

  zip_int64_t answer(void* data, std::size_t size, zip_source_cmd_t command) const {
    if (command == ZIP_SOURCE_READ) return input->read({static_cast<std::uint8_t*>(data), size});
    if (command == ZIP_SOURCE_SUPPORTS) return ZIP_SOURCE_SUPPORTS_READABLE;
    if (command == ZIP_SOURCE_ERROR) return -1;
    if (command != ZIP_SOURCE_STAT) return 0;
    auto* stat = static_cast<zip_stat_t*>(data);
    stat->size = input->size().value_or(0);
    stat->valid |= ZIP_STAT_SIZE;
    return sizeof *stat;
  }

  Input* input = nullptr;
  std::exception_ptr failure;
};

void addMember(zip_t* archive, const std::string& name, Feed& feed) {
  constexpr std::uint16_t firstDosDate = 1 << 5 | 1;
  zip_source_t* source = zip_source_function(archive, Feed::call, &feed);
  const zip_int64_t index = zip_file_add(archive, name.c_str(), source, ZIP_FL_ENC_GUESS);
  if (index < 0) {
    zip_source_free(source);
    throw Error(ErrorCode::Unsupported,
                fmt::format("bk2 cannot hold the member \"{}\" ({}); rename its attachment", name,
                            zip_strerror(archive)));
  }
  zip_set_file_compression(archive, index, ZIP_CM_DEFLATE, 6);
  zip_file_set_dostime(archive, index, 0, firstDosDate, 0);
}

Buffer contentOf(zip_source_t* source) {
  zip_stat_t stat;
  zip_source_stat(source, &stat);
  Buffer bytes(stat.size);
  zip_source_open(source);
  zip_source_read(source, bytes.data(), bytes.size());
  zip_source_close(source);
  return bytes;
}

}  // namespace

ArchiveReader::ArchiveReader(Buffer bytes, std::string name, std::uint64_t workLimit)
    : bytes_(std::move(bytes)),
      name_(std::move(name)),
      workLimit_(workLimit),
      archive_(archiveOn(sourceOf(bytes_), ZIP_RDONLY)) {
  if (archive_ == nullptr) {
    salvage();
    return;
  }
  wholeMembers_ = zip_get_num_entries(archive_.get(), 0);
  for (std::size_t index = 0; index < wholeMembers_; ++index) {
    names_.emplace_back(zip_get_name(archive_.get(), index, ZIP_FL_ENC_RAW));
  }
}

// libzip needs the directory, which is at the end and so the first thing that a crash loses.
void ArchiveReader::salvage() {
  constexpr unsigned hasDescriptor = 8;
  std::size_t room = limits::blockBytes;
  ByteReader in(bytes_);
  for (bool whole = true; whole && in.skip("PK\3\4");) {
    in.u16();
    const unsigned flags = in.u16();
    const unsigned method = in.u16();
    in.u32();
    std::uint32_t crc = in.u32();
    const std::size_t packedBytes = in.u32();
    in.u32();
    const std::size_t nameBytes = in.u16();
    const std::size_t extraBytes = in.u16();
    const std::string_view member = asText(in.take(nameBytes));
    in.take(extraBytes);
    if (in.overran()) return;
    names_.emplace_back(member);
    Buffer& content = salvaged_.emplace_back();
    if (method == ZIP_CM_STORE) {
      content = toBuffer(in.take(std::min(packedBytes, in.left())));
      whole = content.size() == packedBytes;
    } else {
      whole = inflateMember(in, member, room, content);
      room -= content.size();
    }
    if ((flags & hasDescriptor) != 0) {
      in.skip("PK\7\x08");
      crc = in.u32();
      in.take(8);
    }
    if (whole && !in.overran() && crc32Of(content) != crc) {
      damaged(fmt::format("\"{}\"", member), "CRC error");
    }
    if (whole) ++wholeMembers_;
  }
}

std::unique_ptr<Input> ArchiveReader::open(std::size_t member, std::uint64_t mostBytes) const {
  if (!cutOff())
    return std::make_unique<MemberInput>(archive_.get(), member, name_, mostBytes, workLimit_);
  if (salvaged_[member].size() > mostBytes) tooLarge(names_[member], mostBytes);
  return std::make_unique<MemoryInput>(salvaged_[member], name_);
}

Buffer zipped(std::span<const NewMember> members) {
  std::vector<Feed> feeds(members.size());
  const Source target = sourceOf({});
  Archive archive = archiveOn(target, ZIP_TRUNCATE);
  if (archive == nullptr) throw std::bad_alloc();
  for (std::size_t index = 0; index < members.size(); ++index) {
    feeds[index].input = members[index].content.get();
    addMember(archive.get(), members[index].name, feeds[index]);
  }
  if (zip_close(archive.get()) != 0) {
    for (const Feed& feed : feeds) {
      if (feed.failure) std::rethrow_exception(feed.failure);
    }
    throw Error(ErrorCode::Io, fmt::format("cannot make the archive ({}); free some memory",
                                           zip_strerror(archive.get())));
  }
  std::ignore = archive.release();  // Closing it has freed it.
  return contentOf(target.get());
}

}  // namespace replay::bk2
