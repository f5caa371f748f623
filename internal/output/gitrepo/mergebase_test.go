package gitrepo

import (
	"strings"
	"testing"
)

func TestMergeBaseIsGits(t *testing.T) {
	c := newClone(t).seeded()
	for _, command := range []string{
		"switch -c side", "commit --allow-empty -m side1", "switch main", "commit --allow-empty -m main1",
		"switch side", "merge --no-ff -m update main", "commit --allow-empty -m side2",
		"switch main", "commit --allow-empty -m main2", "switch --orphan alone", "commit --allow-empty -m alone",
	} {
		c.git(strings.Fields(command)...)
	}
	revisions := []string{"main", "side", "main~1", "side~2", "main~2"}
	for _, left := range revisions {
		for _, right := range revisions {
			base, err := MergeBase(c.top, left, right)
			must(t, err)
			c.want(base, "merge-base", left, right)
		}
	}
	if _, err := MergeBase(c.top, "main", "alone"); err == nil || !strings.Contains(err.Error(), "share no commit") {
		t.Errorf("unrelated histories: %v", err)
	}

	for depth, found := range map[string]bool{"1": false, "3": true} {
		shallow := t.TempDir()
		c.git("clone", "--no-single-branch", "--depth", depth, "file://"+c.top, shallow)
		base, err := MergeBase(shallow, "origin/main", "origin/side")
		if found {
			must(t, err)
			c.want(base, "merge-base", "main", "side")
		} else if err == nil || !strings.Contains(err.Error(), "shallow") {
			t.Errorf("depth %s: %v", depth, err)
		}
	}
}
