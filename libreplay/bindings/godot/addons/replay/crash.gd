# What a replay keeps of the failure that ended it.
extends Reference

const ATTACHMENT = "replay/crash"
const SURVIVED_ATTACHMENT = "replay/survived-crash"
const LONGEST_MESSAGE = 1000

const SECRET = "(?:password|passwd|pwd|secret|token|ticket|api[-_]?key|(?:access|secret|private)_key)"
const GAP = "[\"' ]*[=:][ =:]*"
# Each pattern, and what takes its place.
const PRIVATE = [
	["(://)[^ /]*@", "$1"],
	["(://[^ ?]*)\\?[^ \"']*", "$1"],
	["(^|[\\s\"'(\\[=])(?:[A-Za-z]:|~)?[/\\\\]+(?:[^\\s\"'/\\\\]+(?: [^\\s\"'/\\\\]+){0,2}[/\\\\]+)+", "$1"],
	["(?i)((?:authorization|cookie)" + GAP + ")[^\\n]{4,}", "$1SECRET"],
	["(?i)(" + SECRET + GAP + "[\"'])[^\"']{4,}", "$1SECRET"],
	["(?i)(" + SECRET + GAP + "|bearer +)[^\\s\"']\\S{3,}", "$1SECRET"],
]


# Returns the message without the player's folders, user name and secrets.
static func for_sharing(message: String) -> String:
	for variable in ["HOME", "USERPROFILE"]:
		var folder := OS.get_environment(variable)
		if folder.length() > 1:
			message = message.replacen(folder, "~").replacen(folder.replace("\\", "/"), "~")
	for each in PRIVATE:
		var pattern := RegEx.new()
		if pattern.compile(each[0]) == OK and pattern.search(message):
			message = pattern.sub(message, each[1], true)
	for variable in ["USER", "LOGNAME", "USERNAME"]:
		var user := OS.get_environment(variable)
		var word := RegEx.new()
		if user.length() > 1 and user != "root" and word.compile("(?i)\\b\\Q%s\\E\\b" % user) == OK:
			message = word.sub(message, "USER", true) if word.search(message) else message
	return message.left(LONGEST_MESSAGE)
