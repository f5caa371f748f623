package main

import (
	"github.com/nodecfg/nodecfg/schema/gen/internal/interp"
)

// nameSet is the values that some flag takes in one minor.
type nameSet map[string]bool

func newNameSet(what string, names []string) nameSet {
	set := nameSet{}
	for _, name := range names {
		set[name] = true
	}
	if len(set) == 0 || set[""] {
		panic(upstreamError("cannot list the " + what))
	}
	return set
}

func admissionPlugins(apiServer *program) nameSet {
	options := apiServer.call("k8s.io/kubernetes/pkg/kubeapiserver/options.NewAdmissionOptions")
	plugins := apiServer.Member(apiServer.Member(options, "GenericAdmission"), "Plugins")
	registered := interp.Call(apiServer.Member(plugins, "Registered"))
	return newNameSet("admission plugins", sortedTexts(interp.Items(registered)))
}

func controllers(manager *program) nameSet {
	const app = commands + "kube-controller-manager/app."
	names := sortedTexts(interp.Items(manager.call(app + "KnownControllers")))
	ids := []string{app + "ControllerAliases", commands + "kube-controller-manager/names.KCMControllerAliases"}
	for _, id := range ids {
		if manager.tree.Find(id) != nil {
			for alias := range interp.Entries(manager.call(id)) {
				names = append(names, alias)
			}
		}
	}
	return newNameSet("controllers", names)
}

func cipherSuites(p *program) nameSet {
	suites := p.call("k8s.io/component-base/cli/flag.TLSCipherPossibleValues")
	return newNameSet("cipher suites", sortedTexts(interp.Items(suites)))
}
