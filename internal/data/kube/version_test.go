package kube

import "testing"

func TestParseVersion(t *testing.T) {
	for text, tag := range map[string]string{
		"1.34.3": "v1.34.3", "v1.30.0": "v1.30.0", "1.30": "v1.30",
		"v1.35.0-rc.1": "v1.35.0-rc.1", "1.31.4+k3s1": "v1.31.4+k3s1",
	} {
		if version, ok := ParseVersion(text); !ok || !version.Known() || version.Tag() != tag {
			t.Errorf("%s: got %v, %v", text, version, ok)
		}
	}
	invalid := []string{
		"", "1", "2.0.0", "1.034.0", "1.34.03", "1.34.x", "1.34-rc.1", "1.34.3.1", " 1.34.3", "1.34.3\n", "stable",
	}
	for _, text := range invalid {
		if version, ok := ParseVersion(text); ok || version.Known() {
			t.Errorf("%q: got %v", text, version)
		}
	}
}

func TestTable(t *testing.T) {
	tables := map[int]int{
		0: NewestMinor, OldestMinor - 1: OldestMinor, 30: 30, NewestMinor: NewestMinor, NewestMinor + 1: NewestMinor,
	}
	for minor, table := range tables {
		if version := (Version{Minor: minor}); version.Table() != table || version.Newer() != (minor == NewestMinor+1) {
			t.Errorf("1.%d: got the table %d, newer %v", minor, version.Table(), version.Newer())
		}
	}
}

func TestSpan(t *testing.T) {
	for span, has30 := range map[Span]bool{
		{}: true, {Since: 30}: true, {Until: 30}: true, {Since: 30, Until: 30}: true,
		{Since: 31}: false, {Until: 29}: false,
	} {
		if span.Has(30) != has30 {
			t.Errorf("%+v.Has(30) is not %v", span, has30)
		}
	}
}
