package i18n

// An Error is worded only when it is read. So it can be a package's sentinel, be made
// while the language is being chosen, and cost little where most callers drop it.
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
