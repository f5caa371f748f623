package facts

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/cuefile"
)

var apiTable = sync.OnceValue(func() *tree.Node { return cuefile.Data("apis.cue", nil).Get("apis") })

// IsBuiltIn reports whether an API group is Kubernetes' own, so that no CRD can add to it.
func IsBuiltIn(group string) bool { return apiTable().Get(group) != nil }

// APIs returns what the API server serves by itself, as Helm lists it: apps/v1, and apps/v1/Deployment.
func (f *Facts) APIs() []string { return f.apis(f.switchedOn) }

// OptionalAPIs returns what the API server's runtime-config could switch on, besides what is on by default.
func (f *Facts) OptionalAPIs() []string { return f.apis(func(string, bool) bool { return true }) }

func (f *Facts) apis(isOn func(api string, byDefault bool) bool) (served []string) {
	for group, versions := range apiTable().All() {
		for version, rows := range versions.All() {
			api := path.Join(group, version)
			for _, row := range rows.Items {
				since, _ := row.Get("since").Int()
				until, _ := row.Get("until").Int()
				span := kube.Span{Since: int(since), Until: int(until)}
				if !span.Has(f.c.Version.Table()) || !isOn(api, !row.Get("off").True()) {
					continue
				}
				served = append(served, api)
				for _, kind := range row.Get("kinds").Strings() {
					served = append(served, api+"/"+kind)
				}
			}
		}
	}
	slices.Sort(served)
	return slices.Compact(served)
}

// switchedOn follows the API server's runtime-config, in which the narrowest entry wins.
func (f *Facts) switchedOn(api string, byDefault bool) bool {
	entries := strings.Join(f.c.Components.Get("apiServer", "extraArgs", "runtime-config").Strings(), ",")
	for key, value := range f.twin.Get("runtimeConfig").All() {
		entries += "," + key + "=" + value.Str()
	}
	stage := "api/ga"
	for _, name := range []string{"alpha", "beta"} {
		if strings.Contains(path.Base(api), name) {
			stage = "api/" + name
		}
	}
	for _, name := range []string{api, stage, "api/all"} {
		for entry := range strings.SplitSeq(entries, ",") {
			key, value, _ := strings.Cut(strings.ReplaceAll(entry, " ", ""), "=")
			// One resource that is on brings its API version along.
			on, _ := strconv.ParseBool(cmp.Or(value, "true"))
			if key == name || on && path.Dir(key) == name {
				return on
			}
		}
	}
	return byDefault
}
