package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// A client that waits on a dead Redis should hear of it soon.
const (
	ioTimeout = 4 * time.Second
	poolSize  = 128

	// A dead master redirects nobody, so only a fresh look at the cluster finds its successor.
	topologyInterval = time.Second
)

// Connect makes a client from a redis://, rediss:// or unix:// URL. With ?master_name= the URL names Sentinels.
// A server that is part of a cluster is taken as the way into it. More addresses follow as ?addr=.
// docs/operations.md has the other parameters.
func Connect(ctx context.Context, url string) (redis.UniversalClient, error) {
	client, _, err := connect(ctx, url)
	return client, err
}

func connect(ctx context.Context, url string) (redis.UniversalClient, *address, error) {
	address, err := parseAddress(url)
	if err != nil {
		return nil, nil, fmt.Errorf("the Redis URL: %w", err)
	}
	client, err := address.client(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("the Redis URL: %w", err)
	}
	if err := client.Ping(ctx).Err(); err != nil {
		return nil, nil, errors.Join(fmt.Errorf("cannot reach Redis: %w", err), client.Close())
	}
	return client, address, nil
}

func (a *address) client(ctx context.Context) (redis.UniversalClient, error) {
	switch query := a.url.Query(); {
	case query.Has("master_name"):
		return a.sentinelClient()
	case query.Has("addr"):
		return a.clusterClient()
	}
	options, err := redis.ParseURL(a.url.String())
	if err != nil {
		return nil, err
	}
	options.ContextTimeoutEnabled, options.DialerRetries, options.TLSConfig = true, 1, a.tls
	options.DialTimeout, options.ReadTimeout, options.PoolSize = a.dialTimeout(), ioTimeout, poolSize
	client := redis.NewClient(options)
	ctx, cancel := context.WithTimeout(ctx, ioTimeout)
	defer cancel()
	if strings.Contains(client.Info(ctx, "cluster").Val(), "cluster_enabled:1") {
		_ = client.Close()
		return a.clusterClient()
	}
	return client, nil
}

// dialTimeout is short where the kernel alone answers. A TLS handshake waits for Redis itself, as a command does.
func (a *address) dialTimeout() time.Duration {
	if a.tls != nil {
		return ioTimeout
	}
	return time.Second
}

func (a *address) sentinelClient() (redis.UniversalClient, error) {
	options, err := redis.ParseFailoverURL(a.url.String())
	if err != nil {
		return nil, err
	}
	options.ContextTimeoutEnabled, options.DialerRetries, options.TLSConfig = true, 1, a.tls
	options.DialTimeout, options.ReadTimeout, options.PoolSize = a.dialTimeout(), ioTimeout, poolSize
	return redis.NewFailoverClient(options), nil
}

func (a *address) clusterClient() (redis.UniversalClient, error) {
	options, err := redis.ParseClusterURL(a.url.String())
	if err != nil {
		return nil, err
	}
	options.ContextTimeoutEnabled, options.DialerRetries, options.TLSConfig = true, 1, a.tls
	options.DialTimeout, options.ReadTimeout, options.PoolSize = a.dialTimeout(), ioTimeout, poolSize
	options.ClusterStateReloadInterval = topologyInterval
	return redis.NewClusterClient(options), nil
}

// IsCluster reports whether keys are spread over several masters.
func (s *Store) IsCluster() bool {
	_, is := s.redis.(*redis.ClusterClient)
	return is
}
