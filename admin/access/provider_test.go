package access

import (
	"slices"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/internal/auth"
)

func TestClaimsAreReadAsProvidersWriteThem(t *testing.T) {
	author := []auth.Role{auth.Author}
	for _, c := range []struct {
		nameClaim, groupsClaim, said, name string
		roles                              []auth.Role
	}{
		{"email", "groups", `{"email": "Ana+x@Corp.example", "groups": ["risk", 7, {}]}`, "ana-x@corp.example", author},
		{"email", "groups", `{"email": "ana@corp.example", "email_verified": false, "groups": "risk"}`, "", author},
		{"email", "groups", `{"email": "ana@corp.example", "email_verified": "false", "groups": ["Risk"]}`, "", nil},
		{"upn", "realm_access.roles", `{"upn": "_ana", "realm_access": {"roles": ["risk"]}}`, "ana", author},
		{"upn", "https://corp.example/groups", `{"upn": 7, "https://corp.example/groups": ["risk"]}`, "", author},
		{"upn", "groups", `{"upn": "ana", "groups": {"risk": true}}`, "ana", nil},
	} {
		var said claims
		if err := json.Unmarshal([]byte(c.said), &said); err != nil {
			t.Fatal(err)
		}
		p := &Provider{NameClaim: c.nameClaim, GroupsClaim: c.groupsClaim, Groups: map[auth.Role][]string{auth.Author: {"risk"}}}
		if name, roles := p.nameIn(said), p.rolesIn(said); name != c.name || !slices.Equal(roles, c.roles) {
			t.Errorf("%s gives %q with %v", c.said, name, roles)
		}
	}
}
