package language

// Ruby names minitest's files too, though only rspec's results are read.
var Ruby = Language{
	Name:              "Ruby",
	Runners:           []string{"rspec"},
	Source:            []string{".rb"},
	Tests:             []string{"*_spec", "*_test", "spec_helper", "test_helper"},
	Settings:          []string{".rspec"},
	Manifests:         []string{"Gemfile"},
	InstallFiles:      []string{"Gemfile", "Gemfile.lock", "*.gemspec"},
	DependencyFolders: []string{"vendor", ".bundle"},
	OutputFolders:     []string{"coverage"},
}
