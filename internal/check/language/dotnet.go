package language

// DotNet is C#, F# and Visual Basic. Its bin folder is output only beside an obj folder.
var DotNet = Language{
	Name:          ".NET",
	Runners:       []string{"dotnet"},
	Source:        []string{".cs", ".fs", ".vb"},
	Tests:         []string{"*[^A-Z]Test", "*[^A-Z]Tests"}, // not ABTest
	Settings:      []string{"xunit.runner.json", "*.runsettings"},
	TestFolders:   []string{"*.Test", "*.Specs", "*Tests"},
	ProductRoots:  []string{"src/main"},
	OutputFolders: []string{"obj", "TestResults"},
}
