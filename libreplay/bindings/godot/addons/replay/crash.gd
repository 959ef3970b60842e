# What a replay keeps of the failure that ended it.
extends Reference

const ATTACHMENT = "replay/crash"
const SURVIVED_ATTACHMENT = "replay/survived-crash"
const LONGEST_MESSAGE = 1000


# Returns the message without the player's home folder and user name.
static func for_sharing(message: String) -> String:
	for variable in ["HOME", "USERPROFILE"]:
		var folder := OS.get_environment(variable)
		if folder.length() > 1:
			message = message.replacen(folder, "~").replacen(folder.replace("\\", "/"), "~")
	for variable in ["USER", "LOGNAME", "USERNAME"]:
		var user := OS.get_environment(variable)
		var word := RegEx.new()
		if user.length() > 1 and user != "root" and word.compile("(?i)\\b\\Q%s\\E\\b" % user) == OK:
			message = word.sub(message, "USER", true) if word.search(message) else message
	return message.left(LONGEST_MESSAGE)
