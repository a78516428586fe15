package language

// Rust also keeps tests inside its source files; runner.Graft separates those.
var Rust = Language{
	Name:              "Rust",
	Runners:           []string{"cargo", "nextest"},
	Source:            []string{".rs"},
	Tests:             []string{"test", "tests", "*_test", "*_tests"},
	Settings:          []string{".config/nextest.toml"},
	PlainCode:         []string{"spec/*.rs", "specs/*.rs"},
	Manifests:         []string{"Cargo.toml"},
	DependencyFolders: []string{"vendor"},
	OutputFolders:     []string{"target"},
}
