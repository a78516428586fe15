package cli

import (
	"errors"
	"io/fs"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/belay/belay/internal/platform/i18n"
)

// inWords is err's message, with the system's common complaints about a file
// said in the user's language and without the name of the system call.
func inWords(err error) string {
	file, ok := errors.AsType[*fs.PathError](err)
	if !ok {
		return err.Error()
	}
	var cause i18n.Text
	switch {
	case errors.Is(file, fs.ErrNotExist), errors.Is(file, syscall.ENOTDIR):
		cause = "no such file or folder: %s"
	case errors.Is(file, fs.ErrPermission):
		cause = "permission denied: %s"
	case errors.Is(file, syscall.EISDIR):
		cause = "%s is a folder; name a file"
	default:
		return err.Error()
	}
	return strings.Replace(err.Error(), file.Error(), i18n.F(cause, file.Path), 1)
}

// flagFault says in the user's language what the flag parser refused.
func flagFault(err error) error {
	if e, ok := errors.AsType[*pflag.NotExistError](err); ok {
		if e.GetSpecifiedShortnames() != "" {
			return i18n.Errorf("unknown flag: %s", "-"+e.GetSpecifiedShortnames())
		}
		return i18n.Errorf("unknown flag: %s", "--"+e.GetSpecifiedName())
	}
	if e, ok := errors.AsType[*pflag.InvalidSyntaxError](err); ok {
		return i18n.Errorf("unknown flag: %s", e.GetSpecifiedFlag())
	}
	if e, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		return i18n.Errorf("--%s needs a value", e.GetFlag().Name)
	}
	e, ok := errors.AsType[*pflag.InvalidValueError](err)
	if !ok {
		return err
	}
	takes := i18n.Text("--%s cannot be %q")
	switch e.GetFlag().Value.Type() {
	case "bool":
		takes = "--%s takes true or false, not %q"
	case "int", "int64":
		takes = "--%s takes a whole number, not %q"
	case "intSlice":
		takes = "--%s takes numbers such as 1,3, not %q"
	case "float64":
		takes = "--%s takes a number, not %q"
	case "duration":
		takes = "--%s takes a time with its unit, such as 90s or 2h, not %q"
	}
	return i18n.Errorf(takes, e.GetFlag().Name, e.GetValue())
}
