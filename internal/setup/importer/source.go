package importer

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/belay/belay/internal/platform/secret"
	"github.com/belay/belay/internal/platform/text"
)

// Limits on a source, far above real ones.
const (
	maxFiles      = 100_000
	maxFileBytes  = 4 << 20
	maxTotalBytes = 128 << 20
)

var errTooLarge = fmt.Errorf("holds more than %d files or %d MB: import it in parts", maxFiles, maxTotalBytes>>20)

// A Fate is what becomes of a file.
type Fate string

// The fates. A file is left out until a reader takes it, so none goes unreported.
const (
	Taken      Fate = "read"
	LeftOut    Fate = "left out"
	Unreadable Fate = "unreadable"
)

// A File is one file of the source.
type File struct {
	Path string `json:"path"`
	Fate Fate   `json:"fate"`
	Why  string `json:"why,omitempty"`
	// Dropped names the fields and parts that do not come in.
	Dropped []string `json:"dropped,omitempty"`
	Masked  bool     `json:"masked,omitempty"`

	name string // inside its source
	load func() ([]byte, error)
}

func (f *File) leave(why string) { f.Fate, f.Why = LeftOut, why }
func (f *File) fail(err error)   { f.Fate, f.Why = Unreadable, secret.Mask(err.Error()) }

func (f *File) drop(format string, args ...any) {
	if what := secret.Mask(fmt.Sprintf(format, args...)); !slices.Contains(f.Dropped, what) {
		f.Dropped = append(f.Dropped, what)
	}
}

// raw marks the file, which may be nil, as read, and returns its text without masking secrets.
func (f *File) raw() (string, bool) {
	if f == nil {
		return "", false
	}
	data, err := f.load()
	content := norm.NFC.String(strings.ReplaceAll(text.Decode(data), "\r", "\n"))
	if err == nil && strings.ContainsAny(content, "\x00\ufffd") {
		err = errors.New("holds bytes that are not UTF-8 text: mend it, and import again")
	}
	if err != nil {
		f.fail(err)
		return "", false
	}
	f.Fate, f.Why = Taken, ""
	return content, true
}

func (f *File) mask(s string) string {
	s = text.Plain(s)
	masked := secret.Mask(s)
	f.Masked = f.Masked || masked != s
	return masked
}

// text is raw for prose, with secrets masked. An empty one is reported, and is not ok.
func (f *File) text() (string, bool) {
	content, ok := f.raw()
	if !ok {
		return "", false
	}
	if content = strings.TrimSpace(f.mask(content)); content == "" {
		f.leave("it is empty")
	}
	return content, content != ""
}

// decode is raw for a JSON file.
func (f *File) decode(into any) bool {
	content, ok := f.raw()
	if !ok {
		return false
	}
	err := json.Unmarshal([]byte(content), into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("a JSON %s is out of place", wrong.Value)
	} else if err == nil && strings.TrimSpace(content) == "null" {
		err = errors.New("it holds only null")
	}
	if err != nil {
		f.fail(fmt.Errorf("is damaged: %w", err))
	}
	return err == nil
}

// A source is one tool's folder or archive.
type source struct {
	label  string
	files  []*File
	byName map[string]*File // those that may be read, in lower case
}

func newSource(label string) *source { return &source{label: label, byName: map[string]*File{}} }

func (s *source) add(name string, load func() ([]byte, error)) *File {
	name = norm.NFC.String(name)
	f := &File{Path: path.Join(s.label, name), Fate: LeftOut, Why: noPlace, name: strings.ToLower(name), load: load}
	s.files = append(s.files, f)
	switch base := path.Base(f.name); {
	case load == nil:
	case base == "api-key" || path.Ext(base) != ".md" && secret.IsSecretPath(base):
		f.leave("keys never come in")
	case strings.HasPrefix(base, "._"):
		f.leave("it is file metadata of macOS")
	case s.byName[f.name] != nil:
		f.fail(errors.New("another file has the same name"))
	default:
		s.byName[f.name] = f
	}
	return f
}

// file returns nil where there is none.
func (s *source) file(name string) *File { return s.byName[name] }

// under lists, by name, the files at any depth below a prefix that have an ending.
func (s *source) under(prefix, ending string) (files []*File) {
	for name, f := range s.byName {
		if strings.HasPrefix(name, prefix) && strings.HasSuffix(name, ending) {
			files = append(files, f)
		}
	}
	slices.SortFunc(files, func(a, b *File) int { return strings.Compare(a.name, b.name) })
	return files
}

// skip leaves out a tool's caches and logs, and still reports damaged JSON.
func (s *source) skip(why string, names ...string) {
	for _, name := range names {
		if f := s.file(name); f != nil && (path.Ext(name) != ".json" || f.decode(new(any))) {
			f.leave(why)
		}
	}
}

func readAtMost(r io.Reader, most int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(most)+1))
	if len(data) > most {
		return nil, fmt.Errorf("is over the limit of %d MB", most>>20)
	}
	return data, err
}

// walk lists a folder. A file is opened only when a reader asks for it.
func walk(label string, folder fs.FS) (*source, error) {
	s, total := newSource(label), 0
	return s, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case len(s.files) >= maxFiles:
			return errTooLarge
		case err != nil:
			s.add(name, nil).fail(err)
		case entry.IsDir():
		case !entry.Type().IsRegular():
			s.add(name, nil).leave(notPlain)
		default:
			s.add(name, func() ([]byte, error) {
				if total > maxTotalBytes {
					return nil, fmt.Errorf("its folder %w", errTooLarge)
				}
				f, err := folder.Open(name)
				if err != nil {
					return nil, err
				}
				defer f.Close()
				data, err := readAtMost(f, maxFileBytes)
				total += len(data)
				return data, err
			})
		}
		return nil
	})
}

const (
	notPlain = "links and special files are not followed"
	noPlace  = "belay has no place for it"
)

// unpack reads a tar.gz into memory. No name in it ever becomes a path on disk.
func unpack(label string, packed io.Reader) (*source, error) {
	zipped, err := gzip.NewReader(packed)
	if err != nil {
		return nil, fmt.Errorf("is a damaged archive: %w", err)
	}
	limited := &io.LimitedReader{R: zipped, N: maxTotalBytes}
	s, entries := newSource(label), tar.NewReader(limited)
	var total int64 // as declared, since a sparse entry is larger than what is read for it
	for count := 0; err == nil; count++ {
		var h *tar.Header
		if h, err = entries.Next(); err != nil {
			break
		}
		total += min(h.Size, maxTotalBytes+1)
		if count >= maxFiles || total > maxTotalBytes {
			return nil, errTooLarge
		}
		switch name := path.Clean(strings.ReplaceAll(h.Name, `\`, "/")); {
		case h.Typeflag == tar.TypeDir || h.Typeflag == tar.TypeXGlobalHeader:
		case !fs.ValidPath(name):
			f := s.add(name, nil)
			f.Path = label + "/" + name
			f.fail(errors.New("its name points outside the archive"))
		case h.Typeflag != tar.TypeReg:
			s.add(name, nil).fail(errors.New(notPlain))
		default:
			data, err := readAtMost(entries, maxFileBytes)
			s.add(name, func() ([]byte, error) { return data, err })
		}
	}
	if errors.Is(err, io.EOF) {
		_, err = io.Copy(io.Discard, limited) // gzip's checksum comes last
	}
	if limited.N == 0 {
		return nil, errTooLarge
	} else if err != nil {
		return nil, fmt.Errorf("is a damaged archive: %w", err)
	}
	return s, nil
}

func isGzip(head []byte) bool { return bytes.HasPrefix(head, []byte{0x1f, 0x8b}) }

// An object is JSON or front matter. Reading a field removes it, so what remains was dropped.
type object map[string]any

func take[T any](o object, key string) T {
	value, ok := o[key].(T)
	if ok {
		delete(o, key)
	}
	return value
}

func (o object) child(key string) object {
	child, _ := o[key].(map[string]any)
	return child
}

func (f *File) word(o object, key string) string {
	return strings.TrimSpace(f.mask(take[string](o, key)))
}

// words takes a list of strings. A list that holds anything else stays, to be reported.
func (f *File) words(o object, key string) (words []string) {
	list, _ := o[key].([]any)
	if one := f.word(o, key); one != "" {
		return []string{one}
	}
	for _, value := range list {
		if word, ok := value.(string); ok && strings.TrimSpace(word) != "" {
			words = append(words, f.mask(word))
		}
	}
	if len(words) > 0 && len(words) == len(list) {
		delete(o, key)
	}
	return words
}

// dropRest reports every field that was not taken and holds something.
func (f *File) dropRest(prefix string, o object) {
	for _, key := range slices.Sorted(maps.Keys(o)) {
		if !isEmpty(o[key]) {
			f.drop("%s", prefix+key)
		}
	}
}

func isEmpty(value any) bool {
	switch v := value.(type) {
	case map[string]any:
		return len(v) == 0
	case []any:
		return len(v) == 0
	}
	return value == nil || value == ""
}
