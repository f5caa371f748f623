package spec

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// nameForm says which names are valid. Every name becomes a folder, so it must be a safe file name on every OS.
type nameForm struct {
	dots    bool
	longest int
	words   string
}

var (
	labelName     = nameForm{false, 63, "lower-case letters, digits and inner dashes"}
	subdomainName = nameForm{true, 253, "lower-case letters, digits, and inner dashes and dots"}

	deviceName = regexp.MustCompile(`^(con|prn|aux|nul|com[0-9]|lpt[0-9])(\.|$)`)
	foreign    = regexp.MustCompile(`[^a-z0-9]+`)
)

func (f nameForm) allows(name string) bool {
	invalid := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' }
	for label := range strings.SplitSeq(name, ".") {
		if label == "" || label[0] == '-' || label[len(label)-1] == '-' || strings.ContainsFunc(label, invalid) {
			return false
		}
	}
	return len(name) <= f.longest && (f.dots || !strings.Contains(name, "."))
}

func checkName(owner string, name *tree.Node, form nameForm) diag.List {
	switch {
	case !name.IsScalar():
		return nil
	case load.Placeholder(name.Text):
		return diag.List{diag.Errorf("invalid-name", "the name `%s` holds a variable that nothing expands", name.Text).
			At(name).Helpf("write the name itself")}
	case !form.allows(name.Text):
		finding := diag.Errorf("invalid-name",
			"`%s` cannot be the name of %s: it takes at most %d %s", name.Text, owner, form.longest, form.words).
			At(name).Helpf("choose another name")
		mended := strings.ToLower(name.Text)
		if !form.allows(mended) {
			mended = strings.Trim(foreign.ReplaceAllString(mended, "-"), "-")
		}
		isASCII := len(name.Text) == utf8.RuneCountInString(name.Text)
		if form.allows(mended) && !deviceName.MatchString(mended) && isASCII {
			finding = finding.Helpf("write `%s`", mended).Replace(mended)
		}
		return diag.List{finding}
	case deviceName.MatchString(name.Text):
		return diag.List{diag.Errorf("invalid-name",
			"`%s` is a device on Windows, so its folder could not be checked out there", name.Text).
			At(name).Helpf("choose another name")}
	}
	return nil
}

// CheckClusterName says why a text cannot be a spec's `name`, if it cannot.
func CheckClusterName(name string) diag.List {
	return checkName("a cluster", tree.NewString(name, nil), labelName)
}
