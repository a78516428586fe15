package affected

// reaches reports whether a changed file that nothing else explains can matter to the check.
func reaches(Input, string) bool { return true }
