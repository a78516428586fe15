package host

// A Card describes a subagent that reads and reports, and changes nothing.
// Name and Description are one line each.
type Card struct{ Name, Description, Prompt string }

// A Delegator is a Host that reads subagents from a folder, one file each.
type Delegator interface {
	// CardDir is that folder, in user scope.
	CardDir() (string, error)
	// CardFile gives a card's file name and text, with the fewest rights that
	// the client can give a subagent.
	// The text ends where an HTML comment on one line can follow.
	CardFile(Card) (name, text string)
}
