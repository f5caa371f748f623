package facts

import (
	"net/netip"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// span is a stretch of addresses of one family.
type span struct{ first, last netip.Addr }

// parseSpan reads a CIDR, FIRST-LAST or one address.
func parseSpan(written string) (span, bool) {
	if prefix, err := netip.ParsePrefix(written); err == nil {
		last := prefix.Addr().AsSlice()
		for bit := prefix.Bits(); bit < 8*len(last); bit++ {
			last[bit/8] |= 0x80 >> (bit % 8)
		}
		end, _ := netip.AddrFromSlice(last)
		return span{prefix.Masked().Addr(), end}, true
	}
	from, to, isRange := strings.Cut(written, "-")
	if !isRange {
		to = from
	}
	start, _ := netip.ParseAddr(from)
	end, _ := netip.ParseAddr(to)
	return span{start, end}, start.IsValid() && start.BitLen() == end.BitLen()
}

// Addresses sort by family first, so these hold for no two spans of different families.
func (s span) holds(other span) bool { return !other.first.Less(s.first) && !s.last.Less(other.last) }
func (s span) overlaps(other span) bool {
	return !s.last.Less(other.first) && !other.last.Less(s.first)
}

// Range returns #Range of schema/view_release.cue for a text, or nil if that names no addresses.
func (f *Facts) Range(written string) *tree.Node {
	s, ok := parseSpan(written)
	if !ok {
		return nil
	}
	among := func(ranges *tree.Node, relates func(own span) bool) *tree.Node {
		return f.Known(ranges).Find(func(n *tree.Node) bool {
			own, ok := parseSpan(n.Str())
			return ok && relates(own)
		})
	}
	return tree.NewMap(nil,
		tree.F("single", tree.NewBool(s.first == s.last, nil)), tree.F("ipv6", tree.NewBool(s.first.Is6(), nil)),
		tree.F("holdsPods", among(f.pods, s.holds)),
		tree.F("withinPods", among(f.pods, func(own span) bool { return own.holds(s) })),
		tree.F("overlapsPods", among(f.pods, s.overlaps)),
		tree.F("overlapsServices", among(f.services, s.overlaps)),
		tree.F("node", f.lowestNodeIn(s)))
}

func (f *Facts) lowestNodeIn(s span) (node *tree.Node) {
	var lowest netip.Addr
	for machine := range f.c.Machines() {
		for _, written := range machine.Addresses.List() {
			address, err := netip.ParseAddr(written.Str())
			if err != nil || !s.holds(span{address, address}) || lowest.IsValid() && lowest.Less(address) {
				continue
			}
			lowest = address
			start, _ := s.first.Prefix(address.BitLen() / 2)
			node = tree.NewMap(nil, tree.F("name", machine.Name), tree.F("address", written),
				tree.F("early", tree.NewBool(start.Contains(address), nil)))
		}
	}
	return node
}
