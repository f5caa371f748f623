package gitrepo

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/output/outdir"
)

// Options adjust Commit. The zero value commits to HEAD.
type Options struct {
	// Branch is the branch to commit to. The files get the same paths there as in the work tree. A new branch continues
	// the remote's branch of that name, or else starts with no parent. Naming the current branch is the same as naming
	// none.
	Branch string
	// Message replaces the default commit message, which names what changed.
	Message string
	// BuildArgs are the flags of `nodecfg build` that a ManualError must repeat, such as --env.
	BuildArgs []string
	// Progress is handed to outdir.WriteAll.
	Progress func(done, total int)
}

// Result says what Commit did.
type Result struct {
	// Hash is the new commit, or "" if there was nothing to commit. Subject is the first line of its message.
	Hash, Subject string
	// Branch is "" on a detached HEAD.
	Branch string
	// Written lists the files that changed on disk. Committed lists those that differ from the parent commit.
	// Each path is relative to its own output folder.
	Written, Committed outdir.Changes
	// SkippedHooks names the hooks that `git commit` would have run.
	SkippedHooks []string
}

// committer makes one commit.
type committer struct {
	*repository
	options Options
	folders []*folder
	// onHead is set if the commit goes to HEAD. The work tree and the index are then updated too.
	onHead          bool
	settings        config
	author, creator object.Signature

	// head and target are the refs as they were when first read. parent is target's hash, unless a new branch continues
	// a remote's branch.
	head, target ref
	parent       plumbing.Hash
	locks        *locks
	result       Result
}

// Commit builds each output into its folder, and makes one commit of nodecfg's own files, ignored by git or not, and
// nothing else. For a branch other than the current one, it writes to no folder. With an error among the findings, it
// changes nothing.
//
// A *ManualError means that only git can make this commit. The git directory is then unchanged, but the folders have
// been built if the commit was meant for the current branch.
func Commit(destinations []outdir.Destination, options Options) (Result, diag.List, error) {
	options.Branch = shortName(options.Branch) // CI systems hand out the full name
	c := &committer{options: options, onHead: options.Branch == ""}
	for _, destination := range destinations {
		repo, prefix, err := open(destination.Dir)
		if err != nil {
			return Result{}, nil, err
		}
		if c.repository = cmp.Or(c.repository, repo); repo.top != c.top {
			return Result{}, nil, fmt.Errorf("one commit cannot hold %s and %s, which are in different repositories",
				destinations[0].Dir, destination.Dir)
		}
		c.folders = append(c.folders, &folder{Destination: destination, prefix: prefix})
	}
	defer c.objects.close()
	findings, err := c.run()
	if errors.Is(err, plumbing.ErrObjectNotFound) {
		err = unfaithful("the clone lacks objects that only git can fetch")
	}
	if reason, ok := errors.AsType[unfaithful](err); ok {
		findings, err = c.handOver(reason)
	}
	return c.result, findings, err
}

func (c *committer) run() (findings diag.List, err error) {
	if err := c.preflight(); err != nil {
		return nil, err
	}
	if c.locks, err = c.lock(); err != nil {
		return nil, err
	}
	defer c.locks.release()
	// Another build may have committed while this one waited for the lock.
	if err := c.readRefs(); err != nil {
		return nil, err
	}
	if c.onHead {
		if findings, err = c.write(); err != nil || findings.HasErrors() {
			return findings, err
		}
	}
	tree, err := c.parentTree()
	if err != nil {
		return nil, err
	}
	var inTheWay diag.List
	for _, f := range c.folders {
		if err := c.plan(tree, f); err != nil {
			return nil, err
		}
		inTheWay.Add(f.plan.Findings...)
	}
	// For a commit to HEAD, the folders on disk have been checked already, and only that check counts: a file
	// that the user has deleted there is no longer in the way, even if the last commit still has it.
	if !c.onHead && len(inTheWay) > 0 {
		for i := range inTheWay {
			inTheWay[i].Caveat.Where = fmt.Sprintf("on the branch %q", c.options.Branch)
		}
		return inTheWay, nil
	}
	return findings, c.commit(tree)
}

func (c *committer) write() (diag.List, error) {
	var destinations []outdir.Destination
	for _, f := range c.folders {
		destinations = append(destinations, f.Destination)
	}
	written, findings, err := outdir.WriteAll(destinations, c.options.Progress)
	if written.Count() > 0 {
		c.result.Written = written
	}
	return findings, err
}

// preflight looks for reasons why the commit cannot be made. It changes nothing.
func (c *committer) preflight() (err error) {
	branch := c.options.Branch
	if branch != "" && (!isRefName(branchPrefix+branch) || branch == headRef || branch[0] == '-') {
		return fmt.Errorf("%q is not a valid name for a branch", branch)
	}
	isGitDir := func(name string) bool { return strings.EqualFold(name, ".git") }
	for _, f := range c.folders {
		if slices.ContainsFunc(strings.Split(f.prefix, "/"), isGitDir) {
			return fmt.Errorf("cannot commit %s, which is inside a git directory", f.Dir)
		}
	}
	if err := c.checkFormat(); err != nil {
		return err
	}
	if err := c.readRefs(); err != nil {
		return err
	}
	if c.settings, err = c.readConfig(); err != nil {
		return unfaithful("git's configuration is beyond nodecfg's reader: " + err.Error())
	}
	if err := c.checkUnambiguous(); err != nil {
		return err
	}
	if err := c.checkFaithful(); err != nil {
		return err
	}
	now := time.Now()
	if c.author, err = c.settings.signature("author", now); err != nil {
		return err
	}
	c.creator, err = c.settings.signature("committer", now)
	return err
}

// checkUnambiguous refuses to create a branch whose name git would also read as another kind of ref.
func (c *committer) checkUnambiguous() error {
	first, rest, nested := strings.Cut(c.options.Branch, "/")
	switch _, isRemote := c.settings["remote."+first+".url"]; {
	case !nested || !c.target.hash.IsZero():
	case isRemote:
		return fmt.Errorf("%q is a remote's branch: commit to %q, which continues it, and push that",
			c.options.Branch, rest)
	case first == "refs":
		return fmt.Errorf("%q is not a branch", c.options.Branch)
	}
	return nil
}

func (c *committer) readRefs() (err error) {
	if c.head, err = c.resolve(headRef); err != nil {
		return err
	}
	c.target = c.head
	if c.options.Branch != "" {
		if c.target, err = c.resolve(branchPrefix + c.options.Branch); err != nil {
			return err
		}
	}
	c.onHead, c.parent = c.target.name == c.head.name, c.target.hash
	if c.target.name != headRef {
		c.result.Branch = shortName(c.target.name)
	}
	if c.target.hash.IsZero() {
		if err := c.checkNewRef(c.target.name); err != nil {
			return err
		}
	}
	if c.onHead {
		return nil
	}
	return c.checkNotInUse(c.target.name)
}

func (c *committer) parentTree() (tree *entry, err error) {
	if c.parent.IsZero() && !c.onHead {
		if c.parent, err = c.remoteBranch(c.settings, c.options.Branch); err != nil {
			return nil, err
		}
	}
	if c.parent.IsZero() {
		return newTree(c.objects, plumbing.ZeroHash), nil
	}
	parent, err := c.objects.commit(c.parent)
	if err != nil {
		return nil, err
	}
	return newTree(c.objects, parent.TreeHash), nil
}

// commit makes the objects in memory, and only then changes the repository.
func (c *committer) commit(tree *entry) (err error) {
	objects := newPack()
	var changes outdir.Changes
	var files []artifact.File
	for _, f := range c.folders {
		edited, err := f.edit(tree, objects)
		if err != nil {
			return err
		}
		changes, files = changes.With(edited), append(files, f.plan.Files...)
	}
	tip, message := c.parent, cmp.Or(strings.TrimSpace(c.options.Message), describe(changes, files))
	if changes.Count() > 0 {
		if err := tree.write(objects); err != nil {
			return err
		}
		commit := object.Commit{Author: c.author, Committer: c.creator, Message: message + "\n", TreeHash: tree.Hash}
		if !c.parent.IsZero() {
			commit.ParentHashes = []plumbing.Hash{c.parent}
		}
		if tip, err = objects.addEncoded(commit.Encode); err != nil {
			return err
		}
	}
	if err := c.lockRefs(); err != nil {
		return err
	}
	// Even with nothing to commit, the index may be out of date.
	var index []byte
	if c.onHead {
		if index, err = c.updatedIndex(); err != nil {
			return err
		}
	}
	subject, _, _ := strings.Cut(message, "\n")
	if err := c.publish(objects, index, tip, subject); err != nil {
		return fmt.Errorf("cannot commit: %w", err)
	}
	if changes.Count() > 0 {
		c.result.Hash, c.result.Subject = tip.String(), subject
		c.result.Committed, c.result.SkippedHooks = changes, c.hooks()
	}
	return nil
}

// lockRefs takes git's locks, and then makes sure that nothing has moved since it was read.
func (c *committer) lockRefs() error {
	files, name := []string{c.refFile(c.target.name)}, c.target.name
	if c.onHead {
		files, name = []string{c.indexFile(), c.refFile(headRef), files[0]}, headRef
	}
	for _, file := range files {
		if err := c.locks.take(file); err != nil {
			return err
		}
	}
	now, err := c.resolve(name)
	if err == nil && now != c.target {
		return fmt.Errorf("%s moved during the build, so nothing was committed: build again", shortName(name))
	}
	return err
}

// publish first writes everything that needs disk space, and then renames the index and the ref into place. If the
// process is killed between the two renames, the output is left staged, as after `git add`.
func (c *committer) publish(objects *pack, index []byte, tip plumbing.Hash, subject string) error {
	var renames [][2]string
	if index != nil {
		if err := writeSynced(c.locks.temporary("index"), index, 0o666); err != nil {
			return err
		}
		renames = append(renames, [2]string{c.locks.temporary("index"), c.indexFile()})
	}
	if tip != c.parent {
		if err := objects.store(c.objects.dir); err != nil {
			return err
		}
	}
	if tip != c.target.hash {
		if err := writeSynced(c.locks.temporary("ref"), []byte(tip.String()+"\n"), 0o666); err != nil {
			return err
		}
		if err := c.log(tip, subject); err != nil {
			return err
		}
		renames = append(renames, [2]string{c.locks.temporary("ref"), c.refFile(c.target.name)})
	}
	return c.locks.rename(renames)
}

func (c *committer) log(tip plumbing.Hash, subject string) error {
	action := "commit: " + subject
	switch {
	case tip == c.parent:
		action = "branch: Created from " + tip.String()
	case c.parent.IsZero():
		action = "commit (initial): " + subject
	}
	line := fmt.Sprintf("%s %s %s <%s> %d %s\t%s\n", c.target.hash, tip, c.creator.Name, c.creator.Email,
		c.creator.When.Unix(), c.creator.When.Format("-0700"), strings.Join(strings.Fields(action), " "))
	const setting = "core.logallrefupdates"
	create := c.settings[setting] == "" || c.settings.isTrue(setting)
	names := []string{c.target.name}
	if c.onHead && c.target.name != headRef {
		names = append(names, headRef)
	}
	return c.appendLogs(names, line, create)
}
