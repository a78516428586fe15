package runs

import (
	"context"
	"sync"

	"github.com/belay/belay/internal/project/git"
)

// A Memo holds what the runs of one check would each look up again. It is safe for concurrent use.
type Memo struct {
	mu     sync.Mutex
	trees  map[git.Tree]*git.TreeFS
	inputs *[]string
}

// tree opens a tree for reading until Close.
func (m *Memo) tree(ctx context.Context, store *git.Store, tree git.Tree) (files *git.TreeFS, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if files = m.trees[tree]; files != nil {
		return files, nil
	}
	if files, err = store.FS(context.WithoutCancel(ctx), tree); err != nil {
		return nil, err
	}
	if m.trees == nil {
		m.trees = map[git.Tree]*git.TreeFS{}
	}
	m.trees[tree] = files
	return files, nil
}

// ignored returns what find last gave, unless tests have run in the project since.
func (m *Memo) ignored(find func() ([]string, error)) ([]string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.inputs == nil {
		found, err := find()
		if err != nil {
			return nil, err
		}
		m.inputs = &found
	}
	return *m.inputs, nil
}

func (m *Memo) forgetIgnored() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.inputs = nil
}

// Close ends the processes that read the trees.
func (m *Memo) Close() {
	for _, files := range m.trees {
		_ = files.Close() // any failure that matters was reported by a read
	}
}
