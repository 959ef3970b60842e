# Keep a ball in the air with a paddle. These are the rules alone: no input, no clock, no window.
extends Reference

const FIELD = Vector2(400, 300)

var name := "rally"
var ball := Vector2()
var velocity := Vector2()
var paddle := Rect2()
var lives := 0
var score := 0
# The generator is part of the state, so that a loaded game goes on as the saved one would.
var random := 0


func start(game_seed: int, _config) -> void:
	random = game_seed
	paddle = Rect2(160, 280, 80, 8)
	lives = 3
	score = 0
	_drop_ball()


func step(commands: Array) -> Dictionary:
	var markers := []
	for each in commands:
		var x: float = paddle.position.x + 4.0 * each.command.by
		paddle.position.x = clamp(x, 0.0, FIELD.x - paddle.size.x)
	velocity.y += 0.125
	ball += velocity
	if ball.x < 0.0 or ball.x > FIELD.x:
		velocity.x = -velocity.x
	if velocity.y > 0.0 and paddle.has_point(ball):
		velocity = Vector2(_between(-2.0, 2.0), -velocity.y)
		score += 10
	if ball.y > FIELD.y:
		lives -= 1
		markers.append("ball lost")
		_drop_ball()
	return {"markers": markers}


func state() -> Dictionary:
	return {
		"ball": ball, "velocity": velocity, "paddle": paddle,
		"lives": lives, "score": score, "random": random,
	}


func load_state(saved: Dictionary) -> void:
	for key in saved:
		set(key, saved[key])


# For a report page.
func draw_picture() -> Dictionary:
	return {"width": FIELD.x, "height": FIELD.y, "shapes": [
		{"x": paddle.position.x, "y": paddle.position.y, "width": paddle.size.x,
				"height": paddle.size.y, "color": "#e82", "label": "paddle"},
		{"shape": "circle", "x": ball.x - 4, "y": ball.y - 4, "width": 8, "height": 8, "label": "ball"},
	]}


func _drop_ball() -> void:
	ball = Vector2(FIELD.x / 2, 60)
	velocity = Vector2(_between(-0.25, 0.25), 0)


func _between(least: float, most: float) -> float:
	random = random * 6364136223846793005 + 1442695040888963407
	return least + (most - least) * ((random >> 40) & 0xffff) / 0xffff
