package lang

// Later is Errorf for an error that is worded only when it is read: one made while the
// language is being chosen, or one that most callers drop. It wraps those of its
// arguments that are errors.
func Later(format Text, args ...any) error { return &later{format, args} }

type later struct {
	format Text
	args   []any
}

func (e *later) Error() string { return Errorf(e.format, e.args...).Error() }

func (e *later) Unwrap() (causes []error) {
	for _, arg := range e.args {
		if cause, ok := arg.(error); ok {
			causes = append(causes, cause)
		}
	}
	return causes
}
