package drive

// Owns reports whether the session that a task was started under is a drive's.
func Owns(startedBy string) bool { return startedBy == session }
