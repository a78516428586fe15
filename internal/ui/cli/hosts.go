package cli

import (
	"strings"

	"github.com/belay/belay/internal/host"
	"github.com/belay/belay/internal/host/hosts"
)

// hostChoices names, for a help text, the hosts that implement T.
func hostChoices[T host.Host]() string { return strings.Join(hosts.Names(hosts.With[T]()), " or ") }
