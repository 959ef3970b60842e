# Reads JSON exactly. Godot's parser makes every number a float, and not always the nearest one.
# So it gives only the structure, and each number is then read again from its text.
#
# RegEx is not used: Debian's Godot prints an error at each call of it.
extends Reference

const Decimal = preload("decimal.gd")
const Types = preload("types.gd")

const NO_PART_OF_A_NUMBER = ["true", "false", "null", "[", "]", "{", "}", ":", " ", "\t", "\r", "\n"]
const NOT_FINITE = {"Infinity": INF, "-Infinity": -INF, "NaN": NAN}

# Why the last text could not be read. Empty if it could.
var failure := ""

var _decimal := Decimal.new()
var _numbers := PoolStringArray()
var _numbers_read := 0
var _type_named := {}
var _has_surrogates := false


func _init() -> void:
	for type in Types.STRUCTS:
		_type_named[Types.STRUCTS[type][0]] = type
	for type in Types.POOLS:
		_type_named[Types.POOLS[type]] = type


func parse(text: String):
	# Unlike JSON.parse(), this prints nothing.
	var strict := text
	failure = validate_json(text) if text.strip_edges() != "" else "it is empty"
	if failure != "" and text.strip_edges() != "":
		strict = _with_zeros_for_words(text)
		failure = validate_json(strict)
	if failure != "":
		failure = "it is not JSON (%s)" % failure.trim_prefix("0:")
		return null
	# On Windows, Godot's strings are in UTF-16 themselves.
	_has_surrogates = text.findn("\\ud") >= 0 and OS.get_name() != "Windows"
	_numbers = _numbers_in(text)
	_numbers_read = 0
	var value = _value(parse_json(strict))
	if _numbers_read != _numbers.size():
		failure = "it has a key twice, or more text after its value"
	return value if failure == "" else null


static func has_bare_words(text: String) -> bool:
	for number in _numbers_in(text):
		if NOT_FINITE.has(number):
			return true
	return false


# Other programs write Infinity and NaN, which Godot's parser refuses. The result keeps their places.
static func _with_zeros_for_words(text: String) -> String:
	var pieces := text.replace("\\\\", "\\u005c").replace('\\"', "\\u0022").split('"')
	for index in range(0, pieces.size(), 2):
		pieces[index] = pieces[index].replace("Infinity", "0").replace("NaN", "0")
	return pieces.join('"')


static func _numbers_in(text: String) -> PoolStringArray:
	var pieces := text.replace("\\\\", "").replace('\\"', "").split('"')
	var unquoted := []
	for index in range(0, pieces.size(), 2):
		unquoted.append(pieces[index])
	text = PoolStringArray(unquoted).join("")
	for other in NO_PART_OF_A_NUMBER:
		text = text.replace(other, ",")
	return text.split(",", false)


func _value(rough):
	match typeof(rough):
		TYPE_REAL:
			_numbers_read += 1
			return _number(_numbers[_numbers_read - 1])
		TYPE_STRING:
			return _string(rough)
		TYPE_ARRAY:
			for index in rough.size():
				rough[index] = _value(rough[index])
		TYPE_DICTIONARY:
			var members := {}
			for key in rough:
				members[_string(key)] = _value(rough[key])
			return _typed(members) if members.get(Types.TAG) is String else members
	return rough


# Godot leaves an escaped surrogate pair as two characters.
func _string(text: String) -> String:
	var at := 0
	while _has_surrogates and at + 1 < text.length():
		if text.ord_at(at) >> 10 == 0xd800 >> 10:
			var code := 0x10000 + ((text.ord_at(at) & 0x3ff) << 10) + (text.ord_at(at + 1) & 0x3ff)
			text = text.left(at) + char(code) + text.right(at + 2)
		at += 1
	return text


func _number(text: String):
	if NOT_FINITE.has(text):
		return NOT_FINITE[text]
	if not text.is_valid_integer():
		return _decimal.to_float(text)
	var digits := text.trim_prefix("-")
	if digits.length() <= Decimal.MOST_DIGITS:
		return int(text)
	var number := Types.seed_from(digits) * (1 if digits == text else -1)
	return number if str(number) == text else _decimal.to_float(text)


# What a tagged object stands for. One that json_writer.gd would not write stays as it is.
func _typed(members: Dictionary):
	var tag: String = members[Types.TAG]
	var type: int = _type_named.get(tag, TYPE_NIL)
	if Types.POOLS.has(type) and members.get("items") is Array:
		return convert(members.items, type)
	if Types.STRUCTS.has(type) and members.has_all(Types.STRUCTS[type][2]):
		var struct = Types.STRUCTS[type][1]
		for member in Types.STRUCTS[type][2]:
			struct[member] = members[member]
		return struct
	if tag == "float" and members.get("bits") is int:
		var bits := StreamPeerBuffer.new()
		bits.put_64(members.bits)
		bits.seek(0)
		return bits.get_double()
	if tag != "Dictionary":
		return members
	var entries := {}
	var key_parser = get_script().new()
	for key in members:
		if key != Types.TAG:
			entries[key_parser.parse(key)] = members[key]
	return entries
