package names

import (
	"slices"
	"testing"
)

func shareAKey(a, b string) bool {
	keys := LookalikeKeys(b)
	return slices.ContainsFunc(LookalikeKeys(a), func(key string) bool { return slices.Contains(keys, key) })
}

func TestLookalikesShareAKey(t *testing.T) {
	for _, pair := range [][2]string{
		{"Zephyr Petrochemical FZE", "Zefyr Petrokemical Ltd"},
		{"Northwind Trading Ltd", "North Wind Trading Limited"},
		{"Vellmann Logistik GmbH", "LOGISTIK VELLMANN"},
		{"Acme Holdings", "The ACME Group plc"},
		{"Ромашка ООО", "Romashka LLC"},
	} {
		if !shareAKey(pair[0], pair[1]) {
			t.Errorf("%q and %q share no key", pair[0], pair[1])
		}
	}
	for _, pair := range [][2]string{{"Acme Trading Ltd", "Borealis Trading Ltd"}, {"Company 17", "Company 18"}} {
		if shareAKey(pair[0], pair[1]) {
			t.Errorf("%q and %q share a key", pair[0], pair[1])
		}
	}
}

func TestASlipThatStillMatchesKeepsAKey(t *testing.T) {
	for _, name := range []string{
		"Harbourline", "Northwind Trading", "Vellmann Logistik", "Brightwater Marine Services", "Konstruktionswerkstatt",
	} {
		for i := range name {
			slips := []string{name[:i] + name[i+1:], name[:i] + "x" + name[i:], name[:i] + "q" + name[i+1:]}
			for _, slipped := range slips {
				if name[i] != ' ' && SimilarityAs(name, slipped, Company) >= Match && !shareAKey(name, slipped) {
					t.Errorf("%q matches %q and shares no key with it", slipped, name)
				}
			}
		}
	}
}
