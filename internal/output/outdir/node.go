package outdir

import (
	"runtime"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
)

// node is a path that the build wants or the manifest lists, or a folder above one.
type node struct {
	path     string
	children []*node
	want     *artifact.File
	// old is the content found, kept only for a diff.
	old []byte
	// line is the path's line in the manifest, or 0.
	line int32
	// wantsBelow is set on a folder that the build wants a file in.
	wantsBelow bool
	isCopy     bool

	state state
	// noticed is set if the file found carries the notice.
	noticed bool
	// replaceable is set if replacing the file found loses nothing, whoever wrote it.
	replaceable bool
}

// state is what stands at a node's path.
type state uint8

const (
	absent      state = iota // nothing, or nothing that the build may remove
	current                  // the wanted file, or a folder that stays
	outdated                 // a file to replace
	staleFile                // a file to remove
	staleFolder              // a folder that is empty once its stale files are gone
)

func (n *node) name() string { return n.path[strings.LastIndexByte(n.path, '/')+1:] }

func (n *node) wanted() bool { return n.want != nil || n.wantsBelow }

func (n *node) stale() bool { return n.state == staleFile || n.state == staleFolder }

// walk visits a node after all that is below it.
func (n *node) walk(visit func(*node)) {
	for _, child := range n.children {
		child.walk(visit)
	}
	visit(n)
}

// nodes finds a node by its path. The top folder's path is empty.
type nodes map[string]*node

func (all nodes) ensure(path string) *node {
	n := all[path]
	if n == nil {
		n = &node{path: path}
		all[path] = n
		parent := all.ensure(parentOf(path))
		parent.children = append(parent.children, n)
	}
	return n
}

func parentOf(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }

// each calls do for every index below count, and spreads a long run over the cores.
func each(count int, do func(i int) error) error {
	const worthSpreading, maxWorkers = 32, 8
	var next atomic.Int64
	work := func() error {
		for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
			if err := do(i); err != nil {
				next.Store(int64(count))
				return err
			}
		}
		return nil
	}
	if count < worthSpreading {
		return work()
	}
	var workers errgroup.Group
	for range min(runtime.GOMAXPROCS(0), maxWorkers) {
		workers.Go(work)
	}
	return workers.Wait()
}
