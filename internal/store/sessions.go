package store

import (
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/redis/go-redis/v9"
)

// PassKind keeps a token of one kind from serving as the other.
type PassKind string

// The kinds of pass.
const (
	SessionPass PassKind = "session"
	LinkPass    PassKind = "sign_in_link"
)

// Pass lets the holder of a token into the console. It is found by the token's hash; the token is never stored.
type Pass struct {
	User  string `json:"user"`
	Stamp string `json:"stamp"` // of the account when the pass was issued
}

var (
	putPassScript = script("put_pass")
	endPassScript = script("end_pass")
)

// PutPass stores a pass until it expires.
func (s *Store) PutPass(ctx context.Context, kind PassKind, hash string, pass Pass, life time.Duration) error {
	var in invocation
	in.key(passKey(kind, hash))
	in.arg(must(json.Marshal(pass)), life.Milliseconds())
	return s.commit(ctx, putPassScript, in).Err()
}

// FindPass gives nil if the pass has ended, or never was.
func (s *Store) FindPass(ctx context.Context, kind PassKind, hash string) (*Pass, error) {
	text, err := s.redis.Get(ctx, passKey(kind, hash)).Bytes()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	pass := new(Pass)
	return pass, json.Unmarshal(text, pass)
}

// EndPass removes a pass, and reports whether this call was the one that did.
func (s *Store) EndPass(ctx context.Context, kind PassKind, hash string) (bool, error) {
	return s.commit(ctx, endPassScript, invocation{keys: []string{passKey(kind, hash)}}).Bool()
}
