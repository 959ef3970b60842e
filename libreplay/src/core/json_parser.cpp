#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <vector>

#include "core/byte_order_mark.h"
#include "core/canonical_writer.h"
#include "core/intrinsics.h"
#include "core/json.h"
#include "core/json_number.h"
#include "core/json_writer.h"
#include "core/limits.h"
#include "core/text.h"
#include "replay/error.h"

namespace replay {

namespace ondemand = simdjson::ondemand;

class JsonDocument::Parser {
 public:
  /// If `onlyMember` is set, only the root and that member are kept. The rest is checked and
  /// dropped.
  const Json& parse(std::string_view text, std::optional<std::string_view> onlyMember = {}) {
    onlyMember_ = onlyMember;
    ondemand::array wrapper = open(text);
    if (!onlyMember) reserveNodes();
    for (auto element : wrapper) {
      if (!nodes_.empty()) fail("more follows the value");
      read(take(element), source_.substr(0, 0), 0);
    }
    if (nodes_.empty()) fail("there is no value");
    if (skipSpace(endOf(nodes_.front())) != source_.data() + source_.size()) {
      fail("more follows the value");
    }
    return nodes_.front();
  }

  void writeCompact(std::string_view text, JsonWriter& out) {
    // This checks the text, and keeps only its root. No member has this name, which is not UTF-8.
    parse(text, "\xff");
    for (auto element : open(text)) print(take(element), out);
  }

  void forEachChild(std::string_view text, const auto& visit) {
    for (auto element : open(text)) {
      ondemand::value root = take(element);
      if (tokenOf(root).starts_with('[')) {
        for (auto child : take(root.get_array())) visit("", textOf(take(child)));
      } else if (tokenOf(root).starts_with('{')) {
        for (auto member : take(root.get_object())) {
          const std::string_view name = take(member.unescaped_key());
          visit(name, textOf(take(member.value())));
        }
      }
    }
  }

  /// Returns false if the text has a fault, which parse() can then explain.
  bool writeCanonical(std::string_view text, CanonicalWriter& out) {
    int values = 0;
    for (auto element : open(text)) {
      if (++values > 1 || !write(element, out, 0)) return false;
    }
    // A bracket in the text may have closed the wrapper early.
    return values == 1 && document_.current_location().error() == simdjson::OUT_OF_BOUNDS;
  }

 private:
  // A list of structs takes two JSON levels per level of nesting, and a line of the text form adds
  // a few more around the payload.
  static constexpr int mostLevels = 2 * limits::nesting + 8;

  /// Wraps the text in an array, so that a lone number or string is parsed like any other value.
  ondemand::array open(std::string_view text) {
    text = withoutByteOrderMark(text);
    const std::size_t length = text.size() + 2;
    if (text_.size() < length + simdjson::SIMDJSON_PADDING)
      text_.resize(length + simdjson::SIMDJSON_PADDING);
    text_[0] = '[';
    text.copy(&text_[1], text.size());
    text_[length - 1] = ']';
    std::fill_n(&text_[length], simdjson::SIMDJSON_PADDING, ' ');
    source_ = std::string_view(text_).substr(1, text.size());
    reached_ = nullptr;
    nodes_.clear();
    check(parser_.iterate(text_.data(), length, text_.size()).get(document_));
    return take(document_.get_array());
  }

  /// A vector that grows by doubling would take three times the memory for a moment.
  void reserveNodes() {
    if (source_.size() < limits::mebibyte) return;
    const auto startsValue = [](char c) { return c == ',' || c == '[' || c == '{'; };
    const auto most = static_cast<std::size_t>(std::ranges::count_if(source_, startsValue)) + 1;
    if (most <= nodes_.capacity()) return;
    nodes_ = std::vector<Json>();
    nodes_.reserve(most + most / 16);
  }

  std::string_view textOf(ondemand::value value) const {
    const std::string_view token = tokenOf(value);
    std::string_view text = token.starts_with('[')   ? take(take(value.get_array()).raw_json())
                            : token.starts_with('{') ? take(take(value.get_object()).raw_json())
                                                     : token;
    // simdjson 3.0 adds what follows a container.
    if (text.size() > token.size()) text = text.substr(0, text.rfind(token == "[" ? ']' : '}') + 1);
    return text;
  }

  void print(ondemand::value value, JsonWriter& out) const {
    const std::string_view token = tokenOf(value);
    if (token.starts_with('{')) {
      out.beginObject();
      for (auto member : take(value.get_object())) {
        out.key(take(member.unescaped_key()));
        print(take(member.value()), out);
      }
      out.endObject();
    } else if (token.starts_with('[')) {
      out.beginArray();
      for (auto element : take(value.get_array())) print(take(element), out);
      out.endArray();
    } else if (token.starts_with('"')) {
      out.value(take(value.get_string()));
    } else {
      out.raw(nonFiniteName(token).value_or(token));
    }
  }

  static void setRaw(Json& node, std::string_view raw) {
    node.raw_ = raw.data();
    node.rawSize_ = static_cast<std::uint32_t>(raw.size());
  }
  static void setType(Json& node, Json::Type type) {
    node.type_ = static_cast<std::uint32_t>(type);
  }

  static std::string_view tokenOf(ondemand::value& value) {
    std::string_view token = value.raw_json_token();
    while (!token.empty() && isSpace(token.back())) token.remove_suffix(1);
    return token;
  }

  /// A call would pass the value through memory, which takes a third longer.
  REPLAY_INLINE static bool write(simdjson::simdjson_result<ondemand::value> result,
                                  CanonicalWriter& out, int depth) {
    ondemand::value value;
    if (depth > mostLevels || std::move(result).get(value) != simdjson::SUCCESS) return false;
    const std::string_view token = tokenOf(value);
    if (token.starts_with('{') || token.starts_with('[')) return writeChildren(value, out, depth);
    if (token.starts_with('"')) {
      std::string_view text;
      if (value.get_string().get(text) != simdjson::SUCCESS) return false;
      out.addString(text);
      return true;
    }
    if (token == "true" || token == "false" || token == "null") {
      out.addLetter(token.front());
      return true;
    }
    // simdjson 3.0 misreads some numbers of over 19 digits. A double holds any integer below 2^53
    // exactly, and the sign of -0 too.
    const bool isShort = token.size() <= (token.starts_with('-') ? 20 : 19);
    double number = 0;
    if (isShort && value.get_double().get(number) == simdjson::SUCCESS &&
        std::abs(number) < 0x1p53) {
      out.addReal(number);
      return true;
    }
    if (!isJsonNumber(token) && !nonFiniteName(token)) return false;
    out.addNumber(token);
    return true;
  }

  static bool writeChildren(ondemand::value value, CanonicalWriter& out, int depth) {
    if (ondemand::array array; value.get_array().get(array) == simdjson::SUCCESS) {
      const CanonicalWriter::Open open = out.begin('[');
      std::size_t length = 0;
      for (auto element : array) {
        if (!write(element, out, depth + 1)) return false;
        ++length;
      }
      out.endArray(open, length);
      return true;
    }
    const CanonicalWriter::Open open = out.begin('{');
    for (auto member : value.get_object()) {
      std::string_view name;
      if (member.unescaped_key().get(name) != simdjson::SUCCESS) return false;
      out.addMember(name);
      if (!write(member.value(), out, depth + 1)) return false;
    }
    out.endObject(open);
    return true;
  }

  static const char* endOf(const Json& node) { return node.raw_ + node.rawSize_; }

  static bool isSpace(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }

  [[nodiscard]] const char* skipSpace(const char* position) const {
    return std::find_if_not(position, source_.data() + source_.size(), isSpace);
  }

  template <typename T>
  T take(simdjson::simdjson_result<T> result) const {
    check(result.error());
    return std::move(result).value_unsafe();
  }

  REPLAY_INLINE void read(ondemand::value value, std::string_view key, int depth) {
    if (depth > mostLevels) fail("it is nested past the limit of 136 levels; flatten it");
    const std::string_view token = tokenOf(value);
    reached_ = token.data();

    const std::size_t index = nodes_.size();
    Json& node = nodes_.emplace_back();
    node.key_ = key.data();
    node.keySize_ = static_cast<std::uint32_t>(key.size());
    setRaw(node, token);
    node.index_ = static_cast<std::uint32_t>(index);
    // simdjson has no type for a word such as Infinity, so readScalar() looks at its text.
    ondemand::json_type type{};
    if (value.type().get(type) != simdjson::SUCCESS) type = ondemand::json_type::null;
    if (type == ondemand::json_type::array || type == ondemand::json_type::object) {
      readChildren(value, type == ondemand::json_type::array, index, depth);
    } else {
      readScalar(value, type, node);
    }
    reached_ = endOf(nodes_[index]);
    if (onlyMember_ && index > 0 && (index > 1 || key != *onlyMember_)) nodes_.pop_back();
  }

  REPLAY_INLINE void readScalar(ondemand::value& value, ondemand::json_type type,
                                Json& node) const {
    if (type == ondemand::json_type::string) {
      setType(node, Json::Type::String);
      const std::string_view text = take(value.get_string());
      node.string_ = text.data();
      node.size_ = static_cast<std::uint32_t>(text.size());
    } else if (type == ondemand::json_type::number) {
      setType(node, Json::Type::Number);
      // This only checks the syntax, since readers convert the exact text.
      const simdjson::error_code fault = value.get_double().error();
      if (fault != simdjson::SUCCESS && !isJsonNumber(node.raw()) && !nonFiniteName(node.raw()))
        check(fault);
    } else if (node.raw() == "true" || node.raw() == "false") {
      setType(node, Json::Type::Bool);
    } else if (node.raw() != "null") {
      if (!nonFiniteName(node.raw())) {
        const bool isWord =
            !node.raw().empty() && node.raw().front() >= 'a' && node.raw().front() <= 'z';
        fail(isWord ? "text must be in double quotes" : likelyMistake());
      }
      setType(node, Json::Type::Number);
    }
  }

  void readChildren(ondemand::value& value, bool isArray, std::size_t index, int depth) {
    const char* start = reached_++;
    std::uint32_t children = 0;
    if (isArray) {
      for (auto element : take(value.get_array())) {
        read(take(element), {}, depth + 1);
        ++children;
      }
    } else {
      for (auto member : take(value.get_object())) {
        const std::string_view name = take(member.unescaped_key());
        read(take(member.value()), name, depth + 1);
        ++children;
      }
    }
    const char* closer = skipSpace(reached_);
    if (closer == source_.data() + source_.size()) fail("a bracket is not closed");
    Json& node = nodes_[index];
    setType(node, isArray ? Json::Type::Array : Json::Type::Object);
    setRaw(node, {start, closer + 1});
    node.size_ = children;
    node.nodes_ = nodes_.size() - index;
  }

  void check(simdjson::error_code code) const {
    if (code != simdjson::SUCCESS) explain(code);
  }

  [[noreturn]] void explain(simdjson::error_code code) const {
    if (!isUtf8(source_)) fail("the text is not UTF-8; save it as UTF-8");
    switch (code) {
      case simdjson::UNCLOSED_STRING:
        fail("a string is not closed");
      case simdjson::UNESCAPED_CHARS:
        fail("a string is not closed, or holds a raw tab or line break");
      case simdjson::STRING_ERROR:
        fail("a string has a bad backslash escape");
      case simdjson::NUMBER_ERROR:
      case simdjson::INCORRECT_TYPE:
        fail("a number is malformed");
      default:
        fail(likelyMistake());
    }
  }

  [[nodiscard]] std::string_view likelyMistake() const {
    std::string_view rest = source_.substr(reached_ != nullptr ? reached_ - source_.data() : 0);
    const std::size_t next = std::min(rest.find_first_not_of(" \t\r\n,"), rest.size());
    const bool afterComma = rest.substr(0, next).find(',') != std::string_view::npos;
    rest.remove_prefix(next);
    if (rest.starts_with('/') || rest.starts_with('#')) return "JSON has no comments; remove it";
    if (afterComma && (rest.starts_with('}') || rest.starts_with(']'))) {
      return "a comma comes before the closing bracket; remove it";
    }
    if (rest.starts_with('\'')) return "text must be in double quotes";
    return "look for a missing or extra comma, colon, bracket or double quote";
  }

  [[noreturn]] void fail(std::string_view problem) const {
    std::string place;
    if (reached_ != nullptr) {
      const std::string_view before = source_.substr(0, reached_ - source_.data());
      const std::size_t column = before.size() - (before.rfind('\n') + 1) + 1;
      place = source_.find('\n') == std::string_view::npos
                  ? fmt::format(" near column {}", column)
                  : fmt::format(" near line {}, column {}", std::ranges::count(before, '\n') + 1,
                                column);
    }
    throw Error(ErrorCode::BadInput, fmt::format("not valid JSON{}: {}", place, problem));
  }

  ondemand::parser parser_;
  ondemand::document document_;
  std::string text_;
  std::string_view source_;
  const char* reached_ = nullptr;
  std::optional<std::string_view> onlyMember_;
  std::vector<Json> nodes_;
};

JsonDocument::JsonDocument() : parser_(std::make_unique<Parser>()) {}
JsonDocument::JsonDocument(JsonDocument&&) noexcept = default;
JsonDocument& JsonDocument::operator=(JsonDocument&&) noexcept = default;
JsonDocument::~JsonDocument() = default;

const Json& JsonDocument::parse(std::string_view text) { return parser_->parse(text); }

const Json* JsonDocument::findMember(std::string_view text, std::string_view name) {
  return parser_->parse(text, name).find(name);
}

void JsonDocument::writeCanonical(std::string_view text, CanonicalWriter& out) {
  if (!parser_->writeCanonical(text, out)) parse(text).fail("it is not valid JSON");
}

void JsonDocument::writeCompact(std::string_view text, JsonWriter& out) {
  parser_->writeCompact(text, out);
}

void JsonDocument::forEachChild(
    std::string_view text, const std::function<void(std::string_view, std::string_view)>& visit) {
  parser_->forEachChild(text, visit);
}

const Json* JsonDocument::tryParse(std::string_view text) {
  try {
    return &parse(text);
  } catch (const Error&) {
    return nullptr;
  }
}

}  // namespace replay
