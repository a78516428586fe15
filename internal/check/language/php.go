package language

// PHP is as Composer and PHPUnit lay it out.
var PHP = Language{
	Name:              "PHP",
	Runners:           []string{"phpunit"},
	Source:            []string{".php"},
	Tests:             []string{"*[^A-Z]Test", "*[^A-Z]Tests"}, // not ABTest
	TestData:          []string{"*.phpt"},
	Settings:          []string{"phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"},
	ProductRoots:      []string{"src/main"},
	Manifests:         []string{"composer.json"},
	InstallFiles:      []string{"composer.json", "composer.lock"},
	DependencyFolders: []string{"vendor"},
	OutputFolders:     []string{".phpunit.cache"},
	OutputFiles:       []string{".phpunit.result.cache"},
}
