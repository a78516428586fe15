//go:build unix

package lang

// systemLocale is empty, since the environment is all there is.
func systemLocale() string { return "" }
