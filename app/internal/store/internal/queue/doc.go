// Package queue is the durable queue of jobs. River stores them and hands them to workers. This package decides
// which jobs are one, when each runs and what becomes of it, and keeps that in a ticket for each job.
//
// A stored job is never edited. To merge, delay or resume one, the queue takes its ticket and places it again, as a
// new job. River cannot withdraw a job that it has handed out, so one that has lost its ticket does nothing.
//
// A job passes through the files in this order:
//
//   - enqueue.go gives it a ticket, in the transaction that stores its cause. pace.go spreads out bulk work.
//   - lanes.go chooses how soon it gets a worker, and coalesce.go merges it with a like job that has not started.
//   - River hands it to a worker. While the server is not busy, direct.go starts it without waiting for that.
//   - work.go runs it, unless turns.go has it stand aside for a job on the same subject or commit.
//   - end.go drops it or queues it again, and wait.go pauses its installation if it has met a rate limit.
//   - rescue.go queues it again if its server dies, and crashes.go keeps it from taking the next one down.
//
// The queue owns the tables queued, paced, pauses and crashes. Of the store's records it only reads acts,
// to let an approval go first, and heads, to republish the checks of a job that was cut off.
package queue
