//go:build unix

package proc

import "os"

// AllowEscapes does nothing, since a terminal acts on escape sequences unasked.
func AllowEscapes(*os.File) error { return nil }

// WithoutSpaces returns program as it is, since every shell here reads the same quotes.
func WithoutSpaces(program string) string { return program }
