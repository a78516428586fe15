package host

// Limits are what a client cannot do for a hook.
type Limits struct {
	// CannotAsk means that it has no way to put a hook's question to the user.
	CannotAsk bool
	// BlindInput means that text typed into a running program fires no hook.
	BlindInput bool
	// NoCost means that it reports tokens, and no money.
	NoCost bool
	// NoExitStatus means that a failed command is reported like any other.
	NoExitStatus bool
	// SilentFailure means that an edit which fails fires no hook afterwards.
	SilentFailure bool
}

// LimitsOf returns the limits of a Host that declares any.
func LimitsOf(h Host) Limits {
	if limited, ok := h.(interface{ Limits() Limits }); ok {
		return limited.Limits()
	}
	return Limits{}
}
