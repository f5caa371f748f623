package kindreplay

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// TestJSONPatchAgreesWithTheLibrary compares random operations with the library that kind uses.
func TestJSONPatchAgreesWithTheLibrary(t *testing.T) {
	const document = `{"a": {"b": 1, "c/d": [1, {"e": 2}, 3]}, "f": [], "g": "text"}`
	paths := []string{
		"/a", "/a/b", "/a/x", "/a/c~1d", "/a/c~1d/0", "/a/c~1d/1/e", "/a/c~1d/3",
		"/a/c~1d/-1", "/a/c~1d/-", "/a/c~1d/x", "/f/0", "/f/-", "/g/h", "/x/y",
	}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	failed := 0
	for range 2000 {
		var operations []string
		for range 1 + random.IntN(2) {
			operations = append(operations, fmt.Sprintf(`{"op": %q, "path": %q, "from": %q, "value": %s}`,
				pick("add", "add", "remove", "replace", "move", "copy", "test"),
				pick(paths...), pick(paths...), pick("1", `{"k": []}`)))
		}
		text := "[" + strings.Join(operations, ",") + "]"
		patch, err := jsonpatch.DecodePatch([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		want, err := patch.Apply([]byte(document))
		got, failure := applyJSON(tree.MustJSON(document, nil), tree.MustJSON(text, nil))
		if (err != nil) != (failure != nil) || err == nil && !tree.Equal(got, tree.MustJSON(string(want), nil)) {
			t.Fatalf("%s: got %s (%+v), want %s (%v)", text, got, failure, want, err)
		}
		if err != nil {
			failed++
		}
	}
	if failed < 200 || failed > 1800 {
		t.Errorf("%d of 2000 patches fail: the test shows too little of one side", failed)
	}
}

func TestCopiesCannotExplode(t *testing.T) {
	var operations []string
	for i := range 60 {
		operations = append(operations, fmt.Sprintf(`{"op": "copy", "from": "/a", "path": "/a/%d"}`, i))
	}
	_, failure := applyJSON(tree.MustJSON(`{"a": {}}`, nil), tree.MustJSON("["+strings.Join(operations, ",")+"]", nil))
	if failure == nil || failure.Reason != "size" {
		t.Errorf("got %+v", failure)
	}
}

func TestTooManyNodes(t *testing.T) {
	config, _ := Load(tree.MustJSON(`{"nodes": [{}`+strings.Repeat(`, {}`, maxWork)+`]}`, nil))
	c, found := Run(config, kube.Version{Minor: 34}, nil)
	if c.First != nil || len(found) != 1 || found[0].Rule != "input-limit" {
		t.Errorf("got %v", found)
	}
}

func TestImageVersion(t *testing.T) {
	for image, want := range map[string]int{
		"kindest/node:v1.31.4@sha256:0a": 31, "localhost:5001/kindest/node:v1.21.1": 21,
		"registry.example/node:v1.33.0": 33,
		"registry.example/node:v1.2.3":  0, "localhost:5001/node": 0, "kindest/node:latest": 0, "v1.30.0": 0,
	} {
		if got := ImageVersion(image).Minor; got != want {
			t.Errorf("%s: got 1.%d, want 1.%d", image, got, want)
		}
	}
}

func TestNodesKeepTheirOwnVersionUnlessOverridden(t *testing.T) {
	nodes := `{"nodes": [{"role": "worker", "image": "kindest/node:v1.35.1"}, {"image": "kindest/node:v1.36.1"}]}`
	config, _ := Load(tree.MustJSON(nodes, nil))
	for minor, want := range map[int]string{36: "v1beta3 v1beta4", 37: "v1beta4 v1beta4"} {
		c, _ := Run(config, kube.Version{Minor: minor}, nil)
		got := c.Nodes[0].Own().Get("apiVersion").Text + " " + c.Nodes[1].Own().Get("apiVersion").Text
		if got = strings.ReplaceAll(got, "kubeadm.k8s.io/", ""); got != want || c.First != c.Nodes[1] {
			t.Errorf("as 1.%d: got %s, want %s", minor, got, want)
		}
	}
}
