package hosts

import "os"

// Off reports whether BELAY_OFF switches off the hooks of this process and of the clients that it starts.
func Off() bool {
	off := os.Getenv("BELAY_OFF")
	return off != "" && off != "0"
}
