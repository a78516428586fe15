package language

// Swift has its tests checked through a report or an exit code.
var Swift = Language{
	Name:   "Swift",
	Source: []string{".swift"},
}
