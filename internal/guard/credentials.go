package guard

import "github.com/belay/belay/internal/guard/shell"

var credentialsFamily = family{name: "credentials"}

// Read implements shell.Observer.
func (j *judge) Read(s *shell.Shell, path string) string {
	if content, ok := j.contents[j.realPath(s.Abs(path))]; ok {
		return content
	}
	return shell.Unknown
}

// printed judges what a command line would show to the model.
func (j *judge) printed(out string) {}

// storeSecret judges writing content to a file.
func (j *judge) storeSecret(t target, content string) {}
