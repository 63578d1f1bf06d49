package store

import (
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/redis/go-redis/v9"
)

// TokenKind keeps a token of one kind from serving as the other.
type TokenKind string

// The kinds of token.
const (
	SessionToken TokenKind = "session"
	LinkToken    TokenKind = "sign_in_link"
)

// Token lets the holder of a token into the console. It is found by the token's hash; the token is never stored.
type Token struct {
	User  string `json:"user"`
	Stamp string `json:"stamp"` // of the account when the token was issued

	// Recovery marks what the operator issued at the command line, which holds even when passwords are off.
	Recovery bool `json:"recovery,omitzero"`
}

var (
	putTokenScript = script("put_token")
	endTokenScript = script("end_token")
)

// PutToken stores a token until it expires.
func (s *Store) PutToken(ctx context.Context, kind TokenKind, hash string, token Token, life time.Duration) error {
	var in invocation
	in.key(tokenKey(kind, hash))
	in.arg(must(json.Marshal(token)), life.Milliseconds())
	return s.commit(ctx, putTokenScript, in).Err()
}

// FindToken gives nil if the token has ended, or never was.
func (s *Store) FindToken(ctx context.Context, kind TokenKind, hash string) (*Token, error) {
	text, err := s.redis.Get(ctx, tokenKey(kind, hash)).Bytes()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	token := new(Token)
	return token, json.Unmarshal(text, token)
}

// EndToken removes a token, and reports whether this call was the one that did.
func (s *Store) EndToken(ctx context.Context, kind TokenKind, hash string) (bool, error) {
	return s.commit(ctx, endTokenScript, invocation{keys: []string{tokenKey(kind, hash)}}).Bool()
}
