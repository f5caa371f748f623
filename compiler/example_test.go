package compiler_test

import (
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/nodecfg/nodecfg/compiler"
)

func ExampleBuild() {
	result, err := compiler.Build("../examples/mixed", compiler.Options{Environment: "prod"})
	if err == nil {
		err = result.Err()
	}
	if err != nil {
		log.Fatal(err)
	}
	for _, file := range result.Files {
		if strings.HasPrefix(file.Path, "prod/nodes/numa1/") {
			fmt.Println(file.Path)
		}
	}
	// Output:
	// prod/nodes/numa1/apply.sh
	// prod/nodes/numa1/apply/kubelet.kubeadm
	// prod/nodes/numa1/apply/settings.sh
	// prod/nodes/numa1/join.yaml
	// prod/nodes/numa1/patches/kubeletconfiguration+merge.yaml
	// prod/nodes/numa1/upgrade.yaml
}

func ExampleCheck() {
	// Would the spec still work on an older release?
	result, err := compiler.Check("../examples/mixed", compiler.Options{Environment: "prod", Kubernetes: "1.31.4"})
	if err != nil {
		log.Fatal(err)
	}
	if first := (compiler.Diagnostic{}); errors.As(result.Err(), &first) {
		fmt.Printf("%s at %s:\n%s\n", first.Rule, first.Path, first.Message)
	}
	// Output:
	// field-too-new at kubelet.singleProcessOOMKill:
	// `singleProcessOOMKill` was added in Kubernetes 1.32; older releases ignore it
}
