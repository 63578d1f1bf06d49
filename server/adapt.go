package server

import (
	"context"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
)

// These make handlers of the methods that have one of the usual shapes.

type named struct {
	Name string `path:"name"`
}

type namedPaging struct {
	named
	db.Paging
}

type jsonBody[T any] struct {
	Body T `body:"application/json"`
}

type textID struct {
	ID string `path:"id"`
}

type namedBody[T any] struct {
	named
	jsonBody[T]
}

type versionID struct {
	Name    string `path:"name"`
	Version int    `path:"version"`
}

type versionBody[T any] struct {
	versionID
	jsonBody[T]
}

type numberedID struct {
	ID int `path:"id"`
}

func listing[T any](list func(context.Context, db.Paging) (db.Page[T], error)) handler[db.Paging, db.Page[T]] {
	return func(ctx context.Context, _ auth.Identity, paging db.Paging) (db.Page[T], error) {
		return list(ctx, paging)
	}
}

func listingOf[T any](
	list func(context.Context, string, db.Paging) (db.Page[T], error),
) handler[namedPaging, db.Page[T]] {
	return func(ctx context.Context, _ auth.Identity, in namedPaging) (db.Page[T], error) {
		return list(ctx, in.Name, in.Paging)
	}
}

func byName[T any](get func(context.Context, string) (T, error)) handler[named, T] {
	return func(ctx context.Context, _ auth.Identity, in named) (T, error) { return get(ctx, in.Name) }
}

func creating[In, Out any](create handler[In, Out]) handler[jsonBody[In], Out] {
	return func(ctx context.Context, who auth.Identity, in jsonBody[In]) (Out, error) {
		return create(ctx, who, in.Body)
	}
}

func onNamed(act func(context.Context, auth.Identity, string) error) handler[named, none] {
	return func(ctx context.Context, who auth.Identity, in named) (none, error) {
		return none{}, act(ctx, who, in.Name)
	}
}

func onVersion[Out any](act func(context.Context, auth.Identity, string, int) (Out, error)) handler[versionID, Out] {
	return func(ctx context.Context, who auth.Identity, in versionID) (Out, error) {
		return act(ctx, who, in.Name, in.Version)
	}
}

func onVersionWith[In, Out any](
	act func(context.Context, auth.Identity, string, int, In) (Out, error),
) handler[versionBody[In], Out] {
	return func(ctx context.Context, who auth.Identity, in versionBody[In]) (Out, error) {
		return act(ctx, who, in.Name, in.Version, in.Body)
	}
}

func onNumbered(act func(context.Context, auth.Identity, int) error) handler[numberedID, none] {
	return func(ctx context.Context, who auth.Identity, in numberedID) (none, error) {
		return none{}, act(ctx, who, in.ID)
	}
}

func noInput[Out any](get func(context.Context) (Out, error)) handler[none, Out] {
	return func(ctx context.Context, _ auth.Identity, _ none) (Out, error) { return get(ctx) }
}

func byID[Out any](get func(context.Context, string) (Out, error)) handler[textID, Out] {
	return func(ctx context.Context, _ auth.Identity, in textID) (Out, error) { return get(ctx, in.ID) }
}

func byVersion[Out any](get func(context.Context, string, int) (Out, error)) handler[versionID, Out] {
	return func(ctx context.Context, _ auth.Identity, in versionID) (Out, error) {
		return get(ctx, in.Name, in.Version)
	}
}

func updating[In, Out any](
	update func(context.Context, auth.Identity, string, In) (Out, error),
) handler[namedBody[In], Out] {
	return func(ctx context.Context, who auth.Identity, in namedBody[In]) (Out, error) {
		return update(ctx, who, in.Name, in.Body)
	}
}
