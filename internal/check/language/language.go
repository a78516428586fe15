// Package language says, for each programming language, what a file is by its name.
package language

import (
	"path"
	"slices"
)

var sourceExtensions = []string{
	".go", ".py", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".rs", ".java", ".kt",
	".groovy", ".scala", ".cs", ".fs", ".vb", ".rb", ".php", ".c", ".cc", ".cpp", ".h", ".hpp", ".swift", ".sh",
}

// IsSource reports whether a file is source code in any known language.
func IsSource(file string) bool { return slices.Contains(sourceExtensions, path.Ext(file)) }
