//go:build unix

package i18n

// systemLocale is empty, since the environment is all there is.
func systemLocale() string { return "" }
