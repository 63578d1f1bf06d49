package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// A client that waits on a dead Redis should hear of it soon.
const (
	dialTimeout = time.Second
	ioTimeout   = 5 * time.Second
	poolSize    = 128
)

// Connect makes a client from a redis://, rediss:// or unix:// URL. With ?master_name= the URL names Sentinels.
// A server that is part of a cluster is taken as the way into it. More addresses follow as ?addr=.
func Connect(ctx context.Context, address string) (redis.UniversalClient, error) {
	client, err := clientFor(ctx, address)
	if err != nil {
		if parse, ok := errors.AsType[*url.Error](err); ok {
			err = parse.Err // the whole error quotes the URL, with its password
		}
		return nil, fmt.Errorf("the Redis URL: %w", err)
	}
	if err := client.Ping(ctx).Err(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot reach Redis: %w", err), client.Close())
	}
	return client, nil
}

func clientFor(ctx context.Context, address string) (redis.UniversalClient, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	switch query := parsed.Query(); {
	case query.Has("master_name"):
		return sentinelClient(address)
	case query.Has("addr"):
		return clusterClient(address)
	}
	options, err := redis.ParseURL(address)
	if err != nil {
		return nil, err
	}
	options.ContextTimeoutEnabled, options.DialerRetries = true, 1
	options.DialTimeout, options.ReadTimeout, options.PoolSize = dialTimeout, ioTimeout, poolSize
	client := redis.NewClient(options)
	if strings.Contains(client.Info(ctx, "cluster").Val(), "cluster_enabled:1") {
		_ = client.Close()
		return clusterClient(address)
	}
	return client, nil
}

func sentinelClient(address string) (redis.UniversalClient, error) {
	options, err := redis.ParseFailoverURL(address)
	if err != nil {
		return nil, err
	}
	options.ContextTimeoutEnabled, options.DialerRetries = true, 1
	options.DialTimeout, options.ReadTimeout, options.PoolSize = dialTimeout, ioTimeout, poolSize
	return redis.NewFailoverClient(options), nil
}

func clusterClient(address string) (redis.UniversalClient, error) {
	options, err := redis.ParseClusterURL(address)
	if err != nil {
		return nil, err
	}
	options.ContextTimeoutEnabled, options.DialerRetries = true, 1
	options.DialTimeout, options.ReadTimeout, options.PoolSize = dialTimeout, ioTimeout, poolSize
	return redis.NewClusterClient(options), nil
}

// IsCluster reports whether keys are spread over several masters.
func (s *Store) IsCluster() bool {
	_, is := s.redis.(*redis.ClusterClient)
	return is
}

// IsOutage reports whether err means that Redis cannot serve just now, so that trying later may work.
func IsOutage(err error) bool {
	if _, ok := errors.AsType[net.Error](err); ok {
		return true
	}
	for _, cause := range []error{io.EOF, io.ErrUnexpectedEOF, redis.ErrPoolTimeout, redis.ErrClosed} {
		if errors.Is(err, cause) {
			return true
		}
	}
	reply, ok := errors.AsType[redis.Error](err)
	if !ok {
		return false
	}
	code, _, _ := strings.Cut(reply.Error(), " ")
	switch code {
	case "LOADING", "OOM", "READONLY", "CLUSTERDOWN", "MASTERDOWN", "TRYAGAIN", "MOVED", "MISCONF", "NOREPLICAS", "BUSY":
		return true
	}
	return false
}
