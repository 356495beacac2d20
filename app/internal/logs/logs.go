// Package logs lets a context say what is being worked on, so that every line logged under it names that.
package logs

import (
	"context"
	"log/slog"
	"slices"
)

type key struct{}

// About returns a context under which log lines have the given attributes, less those that are empty.
func About(ctx context.Context, attrs ...slog.Attr) context.Context {
	return context.WithValue(ctx, key{}, slices.DeleteFunc(attrs, func(a slog.Attr) bool { return a.Value.String() == "" }))
}

// WithContext returns a logger that adds what About gave a line's context. The line's own attributes win.
func WithContext(log *slog.Logger) *slog.Logger { return slog.New(handler{log.Handler()}) }

type handler struct{ slog.Handler }

func (h handler) Handle(ctx context.Context, record slog.Record) error {
	about, _ := ctx.Value(key{}).([]slog.Attr)
	about, record = slices.Clone(about), record.Clone()
	for own := range record.Attrs {
		about = slices.DeleteFunc(about, func(a slog.Attr) bool { return a.Key == own.Key })
	}
	record.AddAttrs(about...)
	return h.Handler.Handle(ctx, record)
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.Handler.WithAttrs(attrs)}
}

func (h handler) WithGroup(name string) slog.Handler { return handler{h.Handler.WithGroup(name)} }
