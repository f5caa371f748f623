package rules

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/cpuset"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
)

// readBytes reads a quantity that the kubelet converts with AsInt64, which refuses 1.5Gi although it is whole.
func readBytes(text string, at *tree.Origin) ([]tree.Field, bool) {
	facts, ok := readQuantity(text, at)
	quantity, _ := shape.ParseQuantity(text)
	_, converts := quantity.AsInt64()
	return append(facts, tree.F("converts", tree.NewBool(converts, at))), ok
}

// readThreshold reads a quantity or a percentage, as eviction does.
func readThreshold(text string, at *tree.Origin) ([]tree.Field, bool) {
	percent := tree.F("percent", tree.NewBool(strings.HasSuffix(text, "%"), at))
	if !percent.Value.True() {
		facts, ok := readQuantity(text, at)
		return append(facts, percent), ok
	}
	value, err := strconv.ParseFloat(strings.TrimRight(text, "%"), 32)
	ok := err == nil && !math.IsInf(value, 0) && !math.IsNaN(value)
	return []tree.Field{tree.F("value", tree.NewFloat(value, at)), percent}, ok
}

// noSuchCPU matches a number beyond any machine, whose range would take cpuset.Parse gigabytes to expand.
var noSuchCPU = regexp.MustCompile(`[1-9]\d{4}`)

func readCPUSet(text string, at *tree.Origin) ([]tree.Field, bool) {
	if noSuchCPU.MatchString(text) {
		return nil, false
	}
	cpus, err := cpuset.Parse(text)
	highest := slices.Max(append(cpus.UnsortedList(), -1))
	facts := []tree.Field{tree.F("size", tree.NewInt(cpus.Size(), at)), tree.F("highest", tree.NewInt(highest, at))}
	return facts, err == nil
}

var kernelVersion = regexp.MustCompile(`^([1-9]\d?)\.(\d{1,3})([-.+][-\w.+~]*)?$`)

// readKernel reads what `uname -r` prints, or its first two numbers.
func readKernel(text string, at *tree.Origin) ([]tree.Field, bool) {
	match := kernelVersion.FindStringSubmatch(text)
	if match == nil {
		return nil, false
	}
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2])
	return []tree.Field{tree.F("number", tree.NewInt(major*1000+minor, at))}, true
}

// readGRPCTarget reads a URL whose scheme, if it has none, is dns.
func readGRPCTarget(text string, at *tree.Origin) ([]tree.Field, bool) {
	if !strings.Contains(text, "//") {
		text = "dns://" + text
	}
	return readURL(text, at)
}
