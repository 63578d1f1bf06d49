package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/redis/go-redis/v9"
)

// Master is a server that takes writes, as its INFO describes it. Managed services hide CONFIG, and some fields of INFO.
type Master struct {
	Address string
	Info    map[string]string

	client *redis.Client
}

// Masters gives every master, in order of address.
func (s *Store) Masters(ctx context.Context) ([]Master, error) {
	var masters []Master
	var mu sync.Mutex
	err := s.eachMaster(ctx, func(ctx context.Context, client *redis.Client) error {
		text, err := client.Info(ctx).Result()
		master := Master{Address: client.Options().Addr, Info: map[string]string{}, client: client}
		for line := range strings.Lines(text) {
			if field, value, ok := strings.Cut(strings.TrimSpace(line), ":"); ok {
				master.Info[field] = value
			}
		}
		mu.Lock()
		defer mu.Unlock()
		masters = append(masters, master)
		return err
	})
	if err == nil && masters == nil {
		err = errors.New("no master of the cluster serves any slots")
	}
	slices.SortFunc(masters, func(a, b Master) int { return cmp.Compare(a.Address, b.Address) })
	return masters, err
}

// eachMaster may call visit concurrently.
func (s *Store) eachMaster(ctx context.Context, visit func(context.Context, *redis.Client) error) error {
	cluster, ok := s.redis.(*redis.ClusterClient)
	if !ok {
		return visit(ctx, s.redis.(*redis.Client))
	}
	ranges, err := cluster.ClusterSlots(ctx).Result() //nolint:staticcheck // its successor is what lists dead masters
	if err != nil {
		return err
	}
	// A master that has died and been replaced is still listed as one, with no slots.
	return cluster.ForEachMaster(ctx, func(ctx context.Context, master *redis.Client) error {
		if !slices.ContainsFunc(ranges, func(slots redis.ClusterSlot) bool { return serves(master, slots) }) {
			return nil
		}
		return visit(ctx, master)
	})
}

// serves goes by the port alone where the cluster names no host: a lone node has yet to learn its own, and
// unknown-endpoint hides them all.
func serves(master *redis.Client, slots redis.ClusterSlot) bool {
	owner, options := slots.Nodes[0].Addr, master.Options()
	return owner == options.NodeAddress || strings.HasPrefix(owner, ":") && strings.HasSuffix(options.Addr, owner)
}

// Number gives 0 for a field of INFO that is absent.
func (m Master) Number(field string) float64 {
	number, _ := strconv.ParseFloat(m.Info[field], 64)
	return number
}

// Setting is empty if the server will not tell it.
func (m Master) Setting(ctx context.Context, name string) string {
	return m.client.ConfigGet(ctx, name).Val()[name]
}

// replicaInStep matches one that has acknowledged some of the stream, in the last three seconds.
// One that is still loading its copy, or that hangs, is "online" too.
var replicaInStep = regexp.MustCompile(`state=online,offset=[1-9]\d*,lag=[0-3]\b`)

// Replicas counts those that can confirm a write.
func (m Master) Replicas() (inStep int) {
	for i := range int(m.Number("connected_slaves")) {
		if replicaInStep.MatchString(m.Info["slave"+strconv.Itoa(i)]) {
			inStep++
		}
	}
	return inStep
}

// IsLocal reports whether the server is beside this process, as the one that Assay supervises is.
func (m Master) IsLocal() bool { return m.client.Options().Network == "unix" }

var cgroupMemory = sync.OnceValue(func() float64 {
	limit, _ := memlimit.FromCgroup() // 0 if there is none
	return float64(limit)
})

// Capacity is the bytes that the server may use, or 0 if that is not known.
func (m Master) Capacity() float64 {
	// Of a machine, some must be left for Assay and for the fork that rewrites the append-only file.
	const share = 0.8
	if limit := m.Number("maxmemory"); limit > 0 {
		return limit
	}
	machine := m.Number("total_system_memory")
	if m.IsLocal() && cgroupMemory() > 0 {
		machine = min(machine, cgroupMemory())
	}
	return share * machine
}

// CheckDurable refuses a Redis that could drop what it has acknowledged, and names the setting.
// It returns once a file that a crash may have torn has been rewritten.
func (s *Store) CheckDurable(ctx context.Context) error {
	masters, err := s.Masters(ctx)
	if err != nil {
		return err
	}
	for _, master := range masters {
		if faults := s.Hazards(master); faults != nil {
			return errors.Join(faults...)
		}
	}
	return s.awaitSound(ctx)
}

// Hazards gives the settings of a master under which Assay will not start.
func (s *Store) Hazards(master Master) (faults []error) {
	if policy, told := master.Info["maxmemory_policy"]; told && policy != "noeviction" {
		faults = append(faults,
			fmt.Errorf("this Redis would drop decisions when full: set maxmemory-policy to noeviction (it is %q)", policy))
	}
	if master.Info["aof_enabled"] != "1" && !s.address.aofOptional {
		faults = append(faults, errors.New("this Redis would lose decisions in a crash: set appendonly to yes, "+
			"or add aof=optional to the URL of a managed service that keeps them by other means"))
	}
	return faults
}

// EachKey gives visit, one call at a time, the keys of every master that match a pattern. A key may come twice.
func (s *Store) EachKey(ctx context.Context, pattern string, visit func(keys []string) error) error {
	var turn sync.Mutex
	return s.eachMaster(ctx, func(ctx context.Context, master *redis.Client) (err error) {
		turn.Lock()
		defer turn.Unlock()
		for cursor := uint64(0); ; {
			var keys []string
			if keys, cursor, err = master.Scan(ctx, cursor, pattern, 1000).Result(); err != nil {
				return err
			}
			if err := visit(keys); err != nil || cursor == 0 {
				return err
			}
		}
	})
}
