package language

// JVM is Java, Kotlin, Scala and Groovy, as Maven and Gradle lay them out.
var JVM = Language{
	Name:          "JVM",
	Runners:       []string{"maven", "gradle"},
	Source:        []string{".java", ".kt", ".scala", ".groovy"},
	Tests:         []string{"*[^A-Z]Test", "*[^A-Z]Tests"}, // not ABTest
	Settings:      []string{"junit-platform.properties", "testng.xml"},
	TestFolders:   []string{"src/*Test"}, // Gradle's source sets
	PlainCode:     []string{"spec/*.java", "specs/*.java"},
	ProductRoots:  []string{"src/main"},
	PackageRoots:  []string{"src/main/java", "src/main/kotlin", "src/main/scala", "src/main/groovy", "src/main/resources"},
	OutputFolders: []string{"target", "build", "out", ".gradle"},
	OutputFiles:   []string{".class"},
}
