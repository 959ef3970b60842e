# The canonical hash of a value. The order of a dictionary's keys makes no difference, nor does
# whether a whole number is an int or a float. Every bit of any other float does.
#
# It is the MD5 of var2bytes() of a canonical form. Recorded replays depend on that form, so it must
# never change.
extends Reference

const Types = preload("types.gd")

# Whether the last hash left out an entry, because two keys such as [1] and [1.0] have one form.
var is_partial := false

var _is_storable := true


# Sixteen hex digits. Empty if the value cannot be stored: json_writer.gd tells why.
func of(value) -> String:
	_is_storable = true
	is_partial = false
	var form := _form_of(TYPE_NIL, [value], 0)
	if not _is_storable:
		return ""
	var digest := HashingContext.new()
	digest.start(HashingContext.HASH_MD5)
	digest.update(var2bytes(form))
	return digest.finish().hex_encode().left(16)


# A container's type, and then its items. Calls are slow in GDScript, so scalars get none.
func _form_of(container: int, items: Array, depth: int) -> Array:
	var form := [container]
	if depth > Types.MOST_DEPTH or not _is_storable:
		_is_storable = false
		return form
	for item in items:
		var type := typeof(item)
		if type == TYPE_REAL:
			var is_whole: bool = item == floor(item) and abs(item) <= 1 << 53
			if is_whole and (item != 0.0 or atan2(item, -1.0) > 0.0):  # -0.0 stays a float.
				item = int(item)
		elif type == TYPE_DICTIONARY:
			item = _form_of(type, _sorted_entries(item), depth + 1)
		elif type == TYPE_ARRAY or type == TYPE_STRING_ARRAY:
			item = _form_of(type, item, depth + 1)
		elif type == TYPE_RAW_ARRAY:
			item = [type, item.size(), _padded(item)]
		elif type == TYPE_OBJECT or type == TYPE_RID or type == TYPE_NODE_PATH:
			_is_storable = false
		form.append(item)
	return form


# var2bytes() pads bytes to a multiple of four, and need not clear that padding.
static func _padded(bytes: PoolByteArray) -> PoolByteArray:
	while bytes.size() % 4 != 0:
		bytes.append(0)
	return bytes


# Each key, followed by its value.
func _sorted_entries(members: Dictionary) -> Array:
	var entries := []
	for key in _sorted(members.keys()):
		entries.append(key)
		entries.append(members[key])
	return entries


func _sorted(keys: Array) -> Array:
	for key in keys:
		var type := typeof(key)
		if type != typeof(keys[0]) or (type != TYPE_STRING and type != TYPE_INT):
			return _sorted_by_bytes(keys)
	keys.sort()
	return keys


# Godot has no order for values of different types, nor for most types.
func _sorted_by_bytes(keys: Array) -> Array:
	var by_bytes := {}
	for key in keys:
		by_bytes[var2bytes(_form_of(typeof(key), [key], Types.MOST_DEPTH - 4)).hex_encode()] = key
	is_partial = is_partial or by_bytes.size() < keys.size()
	var sorted := []
	for bytes in _sorted(by_bytes.keys()):
		sorted.append(by_bytes[bytes])
	return sorted
