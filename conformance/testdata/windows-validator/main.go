// Command windows-validator reads one KubeletConfiguration a line, and prints what upstream's validation says
// of each: its reason as a JSON string, empty if it passes. TestRecordWindowsVerdicts builds it.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	logsapi "k8s.io/component-base/logs/api/v1"
	_ "k8s.io/component-base/logs/json/register"
	"k8s.io/kubernetes/pkg/kubelet/apis/config"
	"k8s.io/kubernetes/pkg/kubelet/apis/config/scheme"

	"validator/validation"
)

func validate(data []byte) (err error) {
	// Defaulting panics on a bad feature gate, which ends a real kubelet too.
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("%v", reason)
		}
	}()
	_, codecs, err := scheme.NewSchemeAndCodecs(serializer.EnableStrict)
	if err != nil {
		log.Fatal(err)
	}
	object, _, err := codecs.UniversalDecoder().Decode(data, nil, nil)
	if err != nil {
		return err
	}
	return validation.ValidateKubeletConfiguration(object.(*config.KubeletConfiguration),
		utilfeature.DefaultFeatureGate)
}

func main() {
	// The kubelet's command adds these gates. It is no error if upstream's own list already has them.
	if err := logsapi.AddFeatureGates(utilfeature.DefaultMutableFeatureGate); err != nil {
		log.Fatal(err)
	}
	out := json.NewEncoder(os.Stdout)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		reason := ""
		if err := validate(lines.Bytes()); err != nil {
			reason = err.Error()
		}
		if err := out.Encode(reason); err != nil {
			log.Fatal(err)
		}
	}
}
