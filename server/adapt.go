package server

import (
	"context"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/store"
)

// These make handlers of the methods that have one of the usual shapes.

type named struct {
	Name string `path:"name"`
}

type namedPaging struct {
	named
	store.Paging
}

type jsonBody[T any] struct {
	Body T `body:"application/json"`
}

func listing[T any](list func(context.Context, store.Paging) (store.Page[T], error)) handler[store.Paging, store.Page[T]] {
	return func(ctx context.Context, _ auth.Identity, paging store.Paging) (store.Page[T], error) {
		return list(ctx, paging)
	}
}

func listingOf[T any](list func(context.Context, string, store.Paging) (store.Page[T], error)) handler[namedPaging, store.Page[T]] {
	return func(ctx context.Context, _ auth.Identity, in namedPaging) (store.Page[T], error) {
		return list(ctx, in.Name, in.Paging)
	}
}

func reading[T any](get func(context.Context, string) (T, error)) handler[named, T] {
	return func(ctx context.Context, _ auth.Identity, in named) (T, error) { return get(ctx, in.Name) }
}

func creating[In, Out any](create handler[In, Out]) handler[jsonBody[In], Out] {
	return func(ctx context.Context, who auth.Identity, in jsonBody[In]) (Out, error) {
		return create(ctx, who, in.Body)
	}
}

func acting(act func(context.Context, auth.Identity, string) error) handler[named, none] {
	return func(ctx context.Context, who auth.Identity, in named) (none, error) {
		return none{}, act(ctx, who, in.Name)
	}
}
