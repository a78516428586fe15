package language

// Go resolves its dependencies for each tree, and keeps its build cache outside the project.
var Go = Language{
	Name:    "Go",
	Runners: []string{"go"},
	Source:  []string{".go"},
	Tests:   []string{"*_test"},
	// A package may have any name.
	PlainCode:         []string{"testing/*.go", "spec/*.go", "specs/*.go"},
	Manifests:         []string{"go.mod", "go.work"},
	DependencyFolders: []string{"vendor"},
}
