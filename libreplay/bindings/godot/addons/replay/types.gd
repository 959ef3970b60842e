# Godot's own types that can be stored, and how their JSON names them.
extends Reference

const TAG = "$"
const MOST_DEPTH = 100

# For each: its name, a value to fill in, and its members.
const STRUCTS = {
	TYPE_VECTOR2: ["Vector2", Vector2(), ["x", "y"]],
	TYPE_VECTOR3: ["Vector3", Vector3(), ["x", "y", "z"]],
	TYPE_RECT2: ["Rect2", Rect2(), ["position", "size"]],
	TYPE_AABB: ["AABB", AABB(), ["position", "size"]],
	TYPE_PLANE: ["Plane", Plane(), ["normal", "d"]],
	TYPE_QUAT: ["Quat", Quat(), ["x", "y", "z", "w"]],
	TYPE_BASIS: ["Basis", Basis(), ["x", "y", "z"]],
	TYPE_TRANSFORM2D: ["Transform2D", Transform2D(), ["x", "y", "origin"]],
	TYPE_TRANSFORM: ["Transform", Transform(), ["basis", "origin"]],
	TYPE_COLOR: ["Color", Color(), ["r", "g", "b", "a"]],
}

const POOLS = {
	TYPE_RAW_ARRAY: "PoolByteArray",
	TYPE_INT_ARRAY: "PoolIntArray",
	TYPE_REAL_ARRAY: "PoolRealArray",
	TYPE_STRING_ARRAY: "PoolStringArray",
	TYPE_VECTOR2_ARRAY: "PoolVector2Array",
	TYPE_VECTOR3_ARRAY: "PoolVector3Array",
	TYPE_COLOR_ARRAY: "PoolColorArray",
}


# An int has a sign, and a seed has none. So the upper half of all seeds are negative ints.
static func seed_to_text(number: int) -> String:
	if number >= 0:
		return str(number)
	var tens := ((number >> 1) & 0x7fffffffffffffff) / 5
	return str(tens) + str(number - tens * 10)


# `digits` is a whole number, or the text of one.
static func seed_from(digits) -> int:
	var number := 0
	for digit in str(digits):
		number = number * 10 + int(digit)
	return number
