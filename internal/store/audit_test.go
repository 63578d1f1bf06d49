package store

import "testing"

func TestAnAuditEntryOutsideTheChainIsFound(t *testing.T) {
	t.Parallel()
	s, ctx := open(t), t.Context()
	want := func(problem string) {
		t.Helper()
		if verdict := must(s.VerifyAudit(ctx)); verdict.Problem != problem || verdict.Intact != (problem == "") {
			t.Errorf("got %+v, want the problem %q", verdict, problem)
		}
	}
	want("")
	must(s.Change(ctx, "ana", func(tx *Tx) error {
		tx.Audit("key.create", "shop", nil)
		return nil
	}))
	want("")
	s.redis.RPush(ctx, auditKey(), AuditEntry{Number: 2, Actor: "rui", Action: "algorithm.approve"}.encode())
	want("entry 2 is past the end of the chain")
	s.redis.Del(ctx, auditHeadKey())
	want("entry 1 is past the end of the chain")
}
