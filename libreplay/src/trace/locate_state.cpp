#include "trace/locate_state.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/field_path.h"
#include "core/parse_number.h"
#include "fields/rows.h"

namespace replay {
namespace {

constexpr std::size_t neighboursOnEachSide = 6;

void addScalars(ValueNode value, const std::string& path, std::size_t most,
                std::vector<StateScalar>& scalars) {
  if (!value.isObject()) scalars.push_back({path, value.isList()});
  std::size_t index = 0;
  for (ValueNode::Children child = value.children(); scalars.size() < most && child.next(); ++index)
    addScalars(child.value(), childPathOf(path, value, child, index), most, scalars);
}

/// Half a unit of the last digit of a number such as 1.25 or 1.2e3. A whole number is exact.
double roundingOf(std::string_view number) {
  const std::size_t exponentAt = std::min(number.find_first_of("eE"), number.size());
  const std::size_t point = number.find('.');
  if (point == std::string_view::npos) return 0;
  std::string_view exponent = number.substr(std::min(exponentAt + 1, number.size()));
  if (exponent.starts_with('+')) exponent.remove_prefix(1);
  const int decimals = static_cast<int>(exponentAt - point - 1);
  return 0.5 * std::pow(10.0, parseDecimal<int>(exponent).value_or(0) - decimals);
}

}  // namespace

std::optional<ShownNumber> ShownNumber::parse(std::string_view json) {
  ShownNumber number;
  number.isBool_ = json == "true" || json == "false";
  if (number.isBool_) json = json == "true" ? "1" : "0";
  if (json.size() > 2 && json.starts_with('"')) json = json.substr(1, json.size() - 2);
  const std::optional<double> real = parseDecimal<double>(json);
  if (!real || !std::isfinite(*real)) return std::nullopt;
  number.real_ = *real;
  number.rounding_ = roundingOf(json);
  if (json.ends_with(".0")) json.remove_suffix(2);
  number.integer_ = parseDecimal<std::uint64_t>(json);
  if (!number.integer_) number.integer_ = parseDecimal<std::int64_t>(json);
  return number;
}

std::optional<std::uint64_t> ShownNumber::bitsAs(bool isFloat, std::size_t size) const {
  if (isFloat) {
    if (isBool_ || size < 4 || (size == 4 && std::abs(real_) > 0x1p127)) return std::nullopt;
    return size == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(real_))
                     : std::bit_cast<std::uint64_t>(real_);
  }
  if (!integer_ || (isBool_ && size != 1)) return std::nullopt;
  if (static_cast<std::uint64_t>(fields::extended(*integer_, size * 8, isNegative())) != *integer_)
    return std::nullopt;
  return fields::extended(*integer_, size * 8, false);
}

bool ShownNumber::isHeldBy(std::uint64_t bits, bool isFloat, std::size_t size) const {
  const std::optional<std::uint64_t> exact = bitsAs(isFloat, size);
  if (exact == bits) return true;
  if (!isFloat || !exact) return false;
  const double held = size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                : std::bit_cast<double>(bits);
  // Small integers and pointers are tiny numbers when they are read as floats.
  return std::abs(held) > 1e-30 && std::abs(held - real_) <= rounding_;
}

OpenState::OpenState(const Schema& schema, Bytes state) : state_{schema, state} {
  if (schema.encoding() != Schema::Encoding::Raw) root_ = walker_.open(state_);
}

std::optional<ValueNode> OpenState::nodeAt(std::string_view path) {
  return FieldPath(std::string(path)).nodeIn(*root_);
}

std::optional<std::string> OpenState::valueOf(const StateScalar& scalar) {
  if (!root_) return FieldPath(scalar.path).valueIn(state_);
  std::optional<ValueNode> value = nodeAt(scalar.path);
  if (!value || scalar.isLength == (value->shape() == ValueNode::Shape::Scalar))
    return std::nullopt;
  return scalar.isLength ? std::to_string(value->size()) : std::string(value->text());
}

std::vector<StateScalar> OpenState::scalarsAt(const std::string& path, std::size_t most) {
  std::vector<StateScalar> scalars;
  if (!root_) {
    if (valueOf({path})) scalars.push_back({path});
    return scalars;
  }
  std::optional<ValueNode> value = nodeAt(path);
  if (!value || value->shape() != ValueNode::Shape::Scalar) {
    const std::string_view parentPath = parentPathOf(path);
    std::optional<ValueNode> parent = nodeAt(parentPath);
    if (parent && (parent->isList() || (!value && parent->isObject())))
      scalars.push_back({std::string(parentPath), true});
  }
  if (value) addScalars(*value, path, most, scalars);
  return scalars;
}

std::vector<std::vector<std::string>> OpenState::neighboursOf(const std::string& path) {
  std::vector<std::vector<std::string>> runs(1);
  if (!root_) {
    if (!path.ends_with(']')) return runs;
    const std::size_t open = path.find('[') + 1;
    const std::size_t own =
        parseDecimalOrHex(path.substr(open, path.size() - open - 1)).value_or(0);
    constexpr std::size_t bytesOnEachSide = 32;
    const std::size_t end = std::min(own + bytesOnEachSide, state_.bytes.size());
    for (std::size_t index = own - std::min(own, bytesOnEachSide); index < end; ++index)
      runs[0].push_back(std::to_string(state_.bytes[index]));
    return runs;
  }
  runs[0] = sameFieldNear(path);
  // An object such as a position has too few scalars, so those of the one around it count too.
  constexpr std::size_t enough = 8;
  constexpr std::size_t most = 48;
  for (std::string_view object = path; !object.empty();) {
    object = parentPathOf(object);
    std::optional<ValueNode> holder = nodeAt(object);
    if (!holder || holder->isList()) continue;
    std::vector<std::string>& run = runs.emplace_back();
    for (ValueNode::Children child = holder->children(); run.size() < most && child.next();) {
      if (child.value().shape() == ValueNode::Shape::Scalar) run.emplace_back(child.value().text());
    }
    if (run.size() >= enough || object.ends_with(']')) break;
  }
  return runs;
}

std::vector<std::string> OpenState::sameFieldNear(std::string_view path) {
  const std::size_t close = path.rfind(']');
  if (close == std::string_view::npos) return {};
  const std::string_view elementPath = path.substr(0, close + 1);
  const std::string_view listPath = parentPathOf(elementPath);
  std::optional<ValueNode> list = nodeAt(listPath);
  if (!list) return {};
  const std::string_view selector = elementPath.substr(listPath.size() + 1);
  std::size_t own = parseDecimalOrHex(selector.substr(0, selector.size() - 1)).value_or(0);
  if (selector.starts_with("id=")) {
    for (ValueNode::Children child = list->children();
         child.next() && childPathOf(listPath, *list, child, own) != elementPath;)
      ++own;
  }
  const FieldPath field(std::string(path.substr(close + 1)));
  std::vector<std::string> values;
  for (std::size_t index = own - std::min(own, neighboursOnEachSide);
       index <= own + neighboursOnEachSide; ++index) {
    const std::optional<ValueNode> element = list->element(index);
    if (const auto value = element ? field.nodeIn(*element) : std::nullopt)
      values.emplace_back(value->text());
  }
  return values;
}

}  // namespace replay
