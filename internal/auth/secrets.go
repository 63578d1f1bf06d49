package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"golang.org/x/crypto/bcrypt"

	"github.com/assay-engine/assay/engine/score"
)

// NewKey makes an API key. Its prefix lets secret scanners find one that has leaked.
func NewKey() string { return "assay_" + strings.ToLower(rand.Text()) }

// HashKey is how a key is stored and found. A key is random, so a fast hash is as safe as a slow one.
func HashKey(key string) string { return Digest([]byte(key)) }

// Digest is a SHA-256 in hexadecimal.
func Digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

const (
	minPassword = 12
	maxPassword = 72 // bcrypt's limit
)

// HashPassword checks a new password's length and hashes it.
func HashPassword(password string) (string, error) {
	if len(password) < minPassword || len(password) > maxPassword {
		return "", score.Invalid("password", "must have %d to %d bytes", minPassword, maxPassword)
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	return string(hash), err
}

// PasswordMatches reports whether the hash is of this password.
func PasswordMatches(hash, password string) bool {
	return bcrypt.CompareHashAndPassword([]byte(hash), []byte(password)) == nil
}
