package queue

import "context"

type backlog struct{}

func (q *Queue) admit(context.Context, *Submission) error { return nil }
