#include "convert/anonymize/scrubber.h"

#include <algorithm>

#include "core/bookkeeping.h"
#include "core/json.h"
#include "core/json_writer.h"
#include "core/text.h"

namespace replay {
namespace {

void addOnce(std::vector<std::string>& list, const std::string& entry) {
  constexpr std::size_t most = 100;
  if (list.size() < most && std::ranges::count(list, entry) == 0) list.push_back(entry);
}

class StringChanger {
 public:
  StringChanger(const StringChange& change, const StringChange& changeKey)
      : change_(change), changeKey_(changeKey) {}

  void write(const Json& json, std::string_view key) {
    const Json* bytes = json.size() == 1 ? json.find("base64") : nullptr;
    const bool isExactText =
        bytes != nullptr && bytes->is(Json::Type::String) && fromBase64(bytes->asString());
    if (json.is(Json::Type::String) || isExactText) {
      const std::string was = json.asExactText();
      const std::string now = changed(change_, key, was);
      now == was ? out.raw(json.raw()) : out.exactText(now);
    } else if (json.is(Json::Type::Object)) {
      out.beginObject();
      for (const Json& member : json) {
        out.key(changed(changeKey_, key, std::string(member.key())));
        write(member, member.key());
      }
      out.endObject();
    } else if (json.is(Json::Type::Array)) {
      out.beginArray();
      for (const Json& element : json) write(element, key);
      out.endArray();
    } else {
      out.raw(json.raw());
    }
  }

  JsonWriter out;
  bool hasChanged = false;

 private:
  std::string changed(const StringChange& change, std::string_view key, const std::string& text) {
    std::string result = change ? change(key, text) : text;
    hasChanged = hasChanged || result != text;
    return result;
  }

  const StringChange& change_;
  const StringChange& changeKey_;
};

}  // namespace

bool Scrubber::scrubAttachment(Attachment& attachment) {
  const std::string_view text = asText(attachment.data);
  if (bookkeeping::isBookkeeping(attachment.name)) return !aliases.occursIn(text);
  if (isUtf8(text) && text.find('\0') == std::string_view::npos) {
    attachment.data = toBuffer(asBytes(aliases.replacedIn(text, Aliases::Match::Anywhere)));
  } else {
    noteDoubt("the attachment \"" + attachment.name + "\"");
  }
  return true;
}

void Scrubber::noteRemoved(const std::string& what) { addOnce(report_.removed, what); }
void Scrubber::noteDoubt(const std::string& where) { addOnce(report_.doubts, where); }

std::optional<std::string> withStringsChanged(std::string_view json, const StringChange& change,
                                              const StringChange& changeKey) {
  JsonDocument document;
  StringChanger changer(change, changeKey);
  changer.write(document.parse(json), "");
  return changer.hasChanged ? std::optional(changer.out.text()) : std::nullopt;
}

}  // namespace replay
