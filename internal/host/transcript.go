package host

import (
	"bytes"
	"io"
	"os"
	"slices"
)

// A Meter is a Host whose transcripts tell how full the model's context is.
type Meter interface {
	// ContextIn reads from one line of a transcript the size of the main agent's
	// request and of the model's window, in tokens. What the line lacks is 0.
	ContextIn(line []byte) (used, window int)
}

// An OriginTeller is a Host whose prompt hook also fires for text that no person
// typed, and whose transcript tells the two apart.
type OriginTeller interface {
	// Untyped returns the ids of the prompts in a transcript that no person sent.
	Untyped(transcript string) (ids []string, err error)
}

// ContextUse reads the size of a session's last request and of the model's
// window, in tokens, from the end of its transcript. What it cannot find is 0.
func ContextUse(h Host, transcript string) (used, window int) {
	const tail = 64 << 10
	meter, ok := h.(Meter)
	if info, err := os.Stat(transcript); !ok || err != nil || !info.Mode().IsRegular() {
		return 0, 0
	}
	f, err := os.Open(transcript)
	if err != nil {
		return 0, 0
	}
	defer f.Close()
	_, _ = f.Seek(-tail, io.SeekEnd) // fails, and stays at the start, in a shorter file
	data := make([]byte, tail)
	n, _ := io.ReadFull(f, data)
	for _, line := range slices.Backward(bytes.Split(data[:n], []byte("\n"))) {
		if used, window := meter.ContextIn(line); used > 0 {
			return used, max(0, window)
		}
	}
	return 0, 0
}
