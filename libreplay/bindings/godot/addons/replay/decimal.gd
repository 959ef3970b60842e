# Turns floats into decimals and back without losing a bit, which Godot's own functions do not.
#
# It computes with pairs of floats, whose sum holds about 106 bits.
extends Reference

const MOST_DIGITS = 18  # An int holds that many.
const EXACT_POWERS = 22  # A float holds the powers of ten up to this one exactly.

var _powers := [1.0]


func _init() -> void:
	while _powers.size() <= EXACT_POWERS:
		_powers.append(_powers.back() * 10.0)


# `number` must be finite. The text has a point or an exponent, so that it reads back as a float.
func to_text(number: float) -> String:
	if number == 0.0:
		return "-0.0" if atan2(number, -1.0) < 0.0 else "0.0"
	var size := abs(number)
	if size < _powers[15] and size == floor(size):
		return str(int(number)) + ".0"
	var exponent := int(floor(log(size) / log(10.0))) - 16
	var pair := _scaled(size, 0.0, -exponent)
	var digits := int(pair[0]) + int(round(pair[1]))
	# Seventeen digits always suffice, but 15 or 16 often do. That cannot be tried on a subnormal
	# number, which _compose() rounds twice.
	for dropped in [2, 1] if exponent > -324 else []:
		var unit := int(_powers[dropped])
		var fewer := (digits + (unit >> 1)) / unit
		if _compose(fewer, exponent + dropped) == size:
			digits = fewer
			exponent += dropped
			break
	return ("-" if number < 0.0 else "") + _layout(str(digits), exponent)


# `text` must be a JSON number.
func to_float(text: String) -> float:
	var parts := text.trim_prefix("-").to_lower().split("e")
	var exponent := int(parts[1]) if parts.size() > 1 else 0
	var point := parts[0].find(".")
	if point >= 0:
		exponent -= parts[0].length() - point - 1
	var digits := parts[0].replace(".", "").lstrip("0")
	exponent += int(max(digits.length() - MOST_DIGITS, 0))
	var size := _compose(int(digits.left(MOST_DIGITS)), int(clamp(exponent, -350, 350)))
	return -size if text.begins_with("-") else size


static func _layout(digits: String, exponent: int) -> String:
	var point := digits.length() + exponent
	digits = digits.rstrip("0")
	if point < -5 or point > 15:
		return "%s.%se%d" % [digits[0], digits.right(1) if digits.length() > 1 else "0", point - 1]
	if point <= 0:
		return "0." + "0".repeat(-point) + digits
	return digits.insert(point, ".")


# The float that is nearest to digits * 10^exponent.
func _compose(digits: int, exponent: int) -> float:
	var high := digits * 1.0  # float() would round it to 32 bits.
	if digits == 0:
		return high
	if digits < 1 << 53 and exponent <= 0 and exponent >= -EXACT_POWERS:
		return high / _powers[-exponent]
	return _scaled(high, (digits - int(high)) * 1.0, exponent)[0]


# (high + low) * 10^exponent, as another pair.
func _scaled(high: float, low: float, exponent: int) -> Array:
	# At the ends of a float's range the steps below would overflow, or lose bits.
	var magnitude := log(high) / log(10.0)
	var bias := 1.0
	if max(magnitude, magnitude + exponent) > 200:
		bias = pow(2.0, -300.0)
	elif min(magnitude, magnitude + exponent) < -200:
		bias = pow(2.0, 300.0)
	high *= bias
	low *= bias
	while exponent != 0:
		var step := int(clamp(exponent, -EXACT_POWERS, EXACT_POWERS))
		var power: float = _powers[int(abs(step))]
		var rough := high * power if step > 0 else high / power
		var rest: float
		if step > 0:
			rest = _error_of_product(high, power) + low * power
		else:
			rest = (high - rough * power - _error_of_product(rough, power) + low) / power
		high = rough + rest
		low = rest - (high - rough)
		exponent -= step
	return [high / bias, low / bias]


# What rounding takes from a * b. Halves of floats have products that are exact (Dekker's method).
static func _error_of_product(a: float, b: float) -> float:
	var a_wide := a * ((1 << 27) + 1)
	var b_wide := b * ((1 << 27) + 1)
	var a_high := a_wide - (a_wide - a)
	var b_high := b_wide - (b_wide - b)
	var a_low := a - a_high
	var b_low := b - b_high
	return a_high * b_high - a * b + a_high * b_low + a_low * b_high + a_low * b_low
