package spec

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// pinnedPackages returns the packages of Kubernetes and containerd, each held at its program's release.
func pinnedPackages(versions *tree.Node) *tree.Node {
	return hostTables().Get("pinned").Rewrite(func(_ string, row *tree.Node) *tree.Node {
		version := versions.Get(row.Get("program").Text)
		// The package's own revision follows the dash. A pre-release has a tilde in both package formats.
		pin := strings.Replace(version.Str(), "-", "~", 1) + "-*"
		switch {
		case !version.IsScalar():
			pin = "*"
		case strings.Count(version.Text, ".") == 1:
			pin = version.Text + ".*"
		}
		at := cmp.Or(version.From(), kubernetesNeeds)
		return row.Without("program").With("pin", tree.NewString(pin, nil)).At(at)
	})
}

// repositories returns a #ResolvedRepository for each of upstream's, or for the mirror that the spec names.
func (l *layers) repositories(mirrors, distribution *tree.Node) *tree.Node {
	pairs := []string{"{minor}", fmt.Sprintf("1.%d", l.c.Version.Minor)}
	for key, value := range distribution.All() {
		pairs = append(pairs, "{"+key+"}", value.Str())
	}
	fill := strings.NewReplacer(pairs...).Replace
	upstream := tree.Default("upstream's repository")

	return hostTables().Get("repositories").At(upstream).Rewrite(func(name string, table *tree.Node) *tree.Node {
		mirror := mirrors.Get(name)
		if mirror != nil && !mirror.Is(tree.Map) {
			mirror = tree.NewMap(mirror.Origin, tree.F("url", mirror))
		}
		base, layout := cmp.Or(mirror.Get("url"), table.Get("base")), table.Get(distribution.Get("manager").Text)
		if !base.IsScalar() {
			return base
		}
		folder := strings.TrimRight(base.Text, "/")
		if !endsInRepository(folder, layout.Get("path").Text, fill) {
			folder += layout.Get("path").Text
		}
		at := base.Origin
		if at.InFile() {
			at = tree.Derived("the repository in the mirror", at)
		}
		url := func(below string) *tree.Node { return tree.NewString(fill(folder+below), at) }
		filled := func(text *tree.Node) *tree.Node {
			if !text.IsScalar() {
				return text
			}
			return tree.NewString(fill(text.Text), text.Origin)
		}
		fingerprint := cmp.Or(mirror.Get("fingerprint"), layout.Get("fingerprint"))
		if fingerprint.IsScalar() { // gpg prints it in groups of four
			digits := strings.ToUpper(strings.Join(strings.Fields(fingerprint.Text), ""))
			fingerprint = tree.NewString(digits, fingerprint.Origin)
		}
		return tree.NewMap(at,
			tree.F("url", url(cmp.Or(layout.Get("below").Str(), "/"))),
			tree.F("suite", filled(layout.Get("suite"))),
			tree.F("component", layout.Get("component")),
			tree.F("key", cmp.Or(filled(mirror.Get("key")), url(layout.Get("key").Text))),
			tree.F("fingerprint", fingerprint))
	})
}

// endsInRepository tells the URL of one repository, such as …/v1.34/deb or …/linux/debian, from a whole mirror's.
// A URL for the other package manager counts too, so that a rule can report it.
func endsInRepository(url, upstreamPath string, fill func(string) string) bool {
	if last := path.Base(upstreamPath); last == "deb" || last == "rpm" {
		return strings.HasSuffix(url, "/deb") || strings.HasSuffix(url, "/rpm")
	}
	return strings.HasSuffix(url, fill(upstreamPath))
}
