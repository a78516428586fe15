package language

// C includes C++. Its tests are checked through a report or an exit code.
var C = Language{
	Name:          "C",
	Source:        []string{".c", ".cc", ".cpp", ".h", ".hpp"},
	OutputFolders: []string{"build"},
	OutputFiles:   []string{".o", ".obj"},
}
