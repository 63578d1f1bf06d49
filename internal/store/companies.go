package store

import (
	"context"
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/engine/names"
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

func (r CompanyRef) nationalID() string { return string(r[:nationalIDHashSize]) }
func (r CompanyRef) country() string    { return string(r[nationalIDHashSize:]) }

// entry puts the country last, so that a national id's evaluations are in order of time with or without one.
func (r CompanyRef) entry(id ID) string { return r.nationalID() + id.raw() + r.country() }

// refEnding gives the company with which an entry of the names or links index ends.
func refEnding(entry string) CompanyRef {
	return CompanyRef([]byte(entry[len(entry)-len(CompanyRef{}):]))
}

// Latest gives the newest finished evaluation of each company that has one, in the order of the companies.
func (s *Store) Latest(ctx context.Context, companies []CompanyRef) ([]Record, error) {
	pipe := s.redis.Pipeline()
	var replies []*redis.StringSliceCmd
	for _, company := range companies {
		for shard := range Shard(Shards) {
			replies = append(replies, pipe.ZRevRangeByLex(ctx, shard.companiesKey(), startingWith(company.nationalID(), 1)))
		}
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	newest := make([]ID, len(companies))
	foreign := make([]bool, len(companies)) // the newest entry is of the same national id in another country
	for i, reply := range replies {
		for _, entry := range reply.Val() {
			if id, company := idOf(entry[nationalIDHashSize:]), i/Shards; id.Compare(newest[company]) > 0 {
				newest[company], foreign[company] = id, !strings.HasSuffix(entry, companies[company].country())
			}
		}
	}
	records, err := s.Records(ctx, newest)
	if err != nil {
		return nil, err
	}
	var latest []Record
	for _, rec := range records {
		i := slices.Index(newest, rec.ID)
		if !foreign[i] && rec.Status().Finished() {
			latest = append(latest, rec)
			continue
		}
		page, err := s.List(ctx, Filter{Company: &companies[i], Finished: true}, Paging{Limit: 1})
		if err != nil {
			return nil, err
		}
		latest = append(latest, page.Items...)
	}
	return latest, nil
}

// nameEntry is the start of a company's folded name, a separator that sorts first, and the company.
func nameEntry(name string, company CompanyRef) string {
	return namePrefix(name) + "\x00" + string(company[:])
}

func namePrefix(name string) string {
	const longest = 27 // with the rest of the entry, this fills one of the allocator's size classes
	folded := score.FoldIdentifier(names.Fold(name))
	return folded[:min(len(folded), longest)]
}

// CompaniesNamed finds companies that have been submitted under a name that starts so, ignoring case, accents
// and punctuation. They come in order of name.
func (s *Store) CompaniesNamed(ctx context.Context, start string, limit int) ([]CompanyRef, error) {
	replies, err := eachShard(ctx, s, func(pipe redis.Pipeliner, shard Shard) *redis.StringSliceCmd {
		return pipe.ZRangeByLex(ctx, shard.namesKey(), startingWith(namePrefix(start), limit))
	})
	return companiesIn(replies[:], limit), err
}

// companiesIn merges index entries from several shards into their first few distinct companies.
func companiesIn(replies []*redis.StringSliceCmd, limit int) []CompanyRef {
	var entries []string
	for _, reply := range replies {
		entries = append(entries, reply.Val()...)
	}
	slices.Sort(entries)
	var companies []CompanyRef
	for _, entry := range entries {
		if company := refEnding(entry); len(companies) < limit && !slices.Contains(companies, company) {
			companies = append(companies, company)
		}
	}
	return companies
}

// indexEntry is one member of one index.
type indexEntry struct{ key, member string }

// sharedEntries gives a snapshot's entries in the names and links indexes. Other evaluations of the same company
// in the shard may have the same ones.
func sharedEntries(shard Shard, company *score.Company) []indexEntry {
	ref := RefOf(company.Key())
	return append(linkEntries(shard, company, ref), indexEntry{shard.namesKey(), nameEntry(company.Name, ref)})
}
