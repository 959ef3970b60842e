#include "container/template_maker.h"

#include <utility>

#include "container/json_numbers.h"

namespace replay {
namespace {

using chunk::Slot;

bool isDigitByte(std::uint8_t byte) { return byte >= '0' && byte <= '9'; }

std::uint64_t hashedWith(std::uint64_t hash, std::uint64_t more) {
  return (std::rotl(hash, 23) ^ more) * 0x9e3779b97f4a7c15 + 1;
}

}  // namespace

std::span<const TemplatePiece> TemplateMaker::split(Bytes text) {
  hasChangedRules_ = false;
  ++templatesMade_;
  bool fits = splitOnce(text);
  // A new rule may apply to an earlier part of this text, too. Rules only ever change one way.
  while (fits && templatesMade_ == 0) {
    templatesMade_ = 1;
    fits = splitOnce(text);
  }
  if (!fits) pieces_.clear();
  return pieces_;
}

void TemplateMaker::changeRules() {
  hasChangedRules_ = true;
  templatesMade_ = 0;
}

bool TemplateMaker::splitOnce(Bytes text) {
  pieces_.clear();
  containers_.clear();
  hadString_ = false;
  std::uint64_t path = 0;
  bool expectsKey = false;
  for (pieceStart_ = at_ = text.data(); *at_ != 0;) {
    if (*at_ == '"' && expectsKey) {
      const std::uint64_t object = containers_.back().path;
      path = hashedWith(object, takeString(hashedWith(object, ':'), true));
      expectsKey = false;
    } else if (*at_ == '"') {
      takeString(path, false);
      hadString_ = true;
    } else if (*at_ == '-' || isDigitByte(*at_)) {
      if (!takeNumber(path)) return false;
    } else {
      const std::uint8_t byte = *at_++;
      if (byte == '{' || byte == '[') containers_.push_back({hashedWith(path, byte), byte == '{'});
      if (byte == '}' || byte == ']') containers_.pop_back();
      if (byte == '{' || byte == '[' || byte == ',') {
        path = containers_.back().path;
        expectsKey = containers_.back().isObject;
      }
    }
  }
  ++at_;
  addPiece(Scan::End, Slot::None, at_);
  return true;
}

void TemplateMaker::addPiece(Scan scan, Slot slot, const std::uint8_t* valueEnd) {
  pieces_.push_back({{pieceStart_, at_}, scan, slot});
  pieceStart_ = at_ = valueEnd;
}

bool TemplateMaker::takeNumber(std::uint64_t path) {
  unsigned size = 0;
  std::array<std::uint8_t, 16> unused{};
  Slot slot = chunk::readNumber(at_, unused.data(), size);
  if (slot == Slot::None) return false;
  // Otherwise each mix of whole and other numbers, as JavaScript prints them, would be a template.
  Field& field = fields_[path];
  if (slot == Slot::Short && !field.hasDecimals) {
    field.hasDecimals = true;
    if (field.hasIntegers) changeRules();
  }
  if (!field.hasDecimals) field.hasIntegers = true;
  if (field.hasDecimals && slot == Slot::Integer) slot = Slot::Short;
  addPiece(field.hasDecimals ? Scan::Decimal : Scan::Number, slot, at_ + size);
  // An exponent stays in the template.
  if (*at_ == 'e' || *at_ == 'E') {
    for (at_ += 2; isDigitByte(*at_);) ++at_;
  }
  return true;
}

std::size_t TemplateMaker::mostSpellings(bool isKey, bool looksLikeId) const {
  constexpr std::size_t manyKinds = 256;
  if (isKey) return manyKinds;
  // Each mix of the fields' spellings is a template, and a list has the most mixes.
  const bool isInList = std::ranges::any_of(containers_, std::logical_not(), &Container::isObject);
  constexpr std::size_t manyTemplates = 1024;
  if (isInList || (hadString_ && templatesMade_ > manyTemplates)) return 1;
  if (looksLikeId) return 3;
  // The first string is often the command's kind, and each kind does best in a table of its own.
  return hadString_ ? 8 : manyKinds / 2;
}

std::uint64_t TemplateMaker::takeString(std::uint64_t path, bool isKey) {
  const std::uint8_t* const start = ++at_;
  const std::uint8_t* const firstPieceStart = pieceStart_;
  const std::size_t firstPiece = pieces_.size();
  std::uint64_t spelling = 1;
  while (*at_ != '"') {
    std::array<std::uint8_t, 4> unused{};
    if (isDigitByte(*at_)) {
      addPiece(Scan::Digits, Slot::Digits, at_ + chunk::readDigitsInString(at_, unused.data()));
      spelling = hashedWith(spelling, '0');
      continue;
    }
    const int length = *at_ != '\\' ? 1 : at_[1] == 'u' ? 6 : 2;
    for (int each = 0; each < length; ++each) spelling = hashedWith(spelling, *at_++);
  }

  Field& field = fields_[path];
  if (!field.holdsWords && std::ranges::find(field.spellings, spelling) == field.spellings.end())
    field.spellings.push_back(spelling);
  const bool looksLikeId = pieces_.size() > firstPiece && std::find(start, at_, ' ') == at_;
  if (field.spellings.size() > mostSpellings(isKey, looksLikeId)) {
    field.spellings = {};
    field.holdsWords = true;
    changeRules();
  }
  if (field.holdsWords) {
    pieces_.resize(firstPiece);
    pieceStart_ = firstPieceStart;
    addPiece(Scan::String, Slot::Word, std::exchange(at_, start));
  }
  ++at_;
  return field.holdsWords ? 0 : spelling;
}

}  // namespace replay
