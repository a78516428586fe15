package language

// Shell has its tests checked through a report or an exit code.
var Shell = Language{
	Name:     "Shell",
	Source:   []string{".sh"},
	TestData: []string{"*.bats", "expected*.sh"},
}
