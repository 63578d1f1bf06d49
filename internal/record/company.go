package record

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/assay-engine/assay/engine/score"
)

// CompanyRef stands for a company in indexes: a hash of its national id, and then one of its country.
type CompanyRef [16]byte

const nationalIDHashSize = 12

// RefOf gives the reference of a company.
func RefOf(key score.CompanyKey) (ref CompanyRef) {
	country, nationalID, _ := strings.Cut(string(key), ":")
	idHash, countryHash := sha256.Sum256([]byte(nationalID)), sha256.Sum256([]byte(country))
	copy(ref[:nationalIDHashSize], idHash[:])
	copy(ref[nationalIDHashSize:], countryHash[:])
	return ref
}

// NationalID is the part that companies of different countries may share.
func (r CompanyRef) NationalID() []byte { return r[:nationalIDHashSize] }

// IsZero reports whether this stands for no company.
func (r CompanyRef) IsZero() bool { return r == CompanyRef{} }

// MarshalText lets a job keep references in its checkpoint.
func (r CompanyRef) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, r[:]), nil }

// UnmarshalText is the reverse of MarshalText.
func (r *CompanyRef) UnmarshalText(text []byte) error {
	raw, err := hex.AppendDecode(nil, text)
	copy(r[:], raw)
	return err
}
