# Writes a value as JSON from which json_parser.gd gives the same value, with the same types.
extends Reference

const Decimal = preload("decimal.gd")
const Types = preload("types.gd")

# Why the last value could not be written, and where in it. Empty if it could.
var failure := ""
# Whether the last value had only integers, strings, booleans, null, and plain arrays and
# dictionaries. A deep copy of it then equals what json_parser.gd gives.
var is_plain := true

var _decimal := Decimal.new()
var _path := []


func write(value) -> String:
	failure = ""
	is_plain = true
	return _value(value)


func _value(value) -> String:
	var type := typeof(value)
	match type:
		TYPE_INT:
			return str(value)
		TYPE_REAL:
			is_plain = false
			return _float(value)
		TYPE_STRING:
			return _string(value)
		TYPE_DICTIONARY:
			return _dictionary(value)
		TYPE_ARRAY:
			return _array(value)
		TYPE_BOOL:
			return "true" if value else "false"
		TYPE_NIL:
			return "null"
	is_plain = false
	if Types.POOLS.has(type):
		return '{"$":"%s","items":%s}' % [Types.POOLS[type], _array(value)]
	if not Types.STRUCTS.has(type):
		return _fail("%s cannot be stored; store an id, or its fields" % [value])
	var text: String = '{"$":"%s"' % Types.STRUCTS[type][0]
	for member in Types.STRUCTS[type][2]:
		text += ',"%s":%s' % [member, _value(value[member])]
	return text + "}"


func _float(number: float) -> String:
	if not is_nan(number) and not is_inf(number):
		return _decimal.to_text(number)
	var bits := StreamPeerBuffer.new()
	bits.put_double(number)
	bits.seek(0)
	return '{"$":"float","is":"%s","bits":%d}' % [number, bits.get_64()]


# JSON.print() leaves most control characters as they are, and writes \v, which JSON lacks.
func _string(text: String) -> String:
	text = text.replace("\\", "\\\\").replace('"', '\\"')
	if text.strip_escapes() != text:
		for code in range(1, 32):
			text = text.replace(char(code), "\\u%04x" % code)
	return '"' + text + '"'


func _array(items) -> String:
	var texts := []
	for item in items:
		texts.append(_inner(texts.size(), item))
	return "[" + PoolStringArray(texts).join(",") + "]"


# The keys keep their order, since a game that loads the text will go through them in that order.
func _dictionary(members: Dictionary) -> String:
	var has_names := not members.has(Types.TAG)
	for key in members:
		has_names = has_names and typeof(key) == TYPE_STRING
	is_plain = is_plain and has_names
	var texts := [] if has_names else ['"$":"Dictionary"']
	for key in members:
		texts.append(_string(key if has_names else _inner(key, key)) + ":" + _inner(key, members[key]))
	return "{" + PoolStringArray(texts).join(",") + "}"


func _inner(key, value) -> String:
	if failure != "":
		return ""
	if _path.size() == Types.MOST_DEPTH:
		return _fail("it is nested too deeply, or holds itself; refer to other parts by an id")
	_path.push_back(key)
	var text := _value(value)
	_path.pop_back()
	return text


func _fail(problem: String) -> String:
	var place := ""
	for index in int(min(_path.size(), 8)):
		place += (".%s" if _path[index] is String else "[%s]") % [_path[index]]
	failure = problem if place == "" else "%s: %s" % [place.trim_prefix("."), problem]
	return ""
