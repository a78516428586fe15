package i18n

// An Error is translated only when its text is asked for. So it can be a package's
// sentinel, or be made while the language is still being chosen.
type Error struct {
	Text Text
	args *[]any // a pointer, so that errors.Is can compare an Error
}

// Later makes an Error with a format's arguments. It wraps those that are errors.
func Later(format Text, args ...any) error { return Error{format, &args} }

func (e Error) Error() string {
	if e.args == nil {
		return e.Text.String()
	}
	return Errorf(e.Text, *e.args...).Error()
}

// Unwrap gives the arguments that are errors.
func (e Error) Unwrap() (causes []error) {
	if e.args == nil {
		return nil
	}
	for _, arg := range *e.args {
		if cause, ok := arg.(error); ok {
			causes = append(causes, cause)
		}
	}
	return causes
}
