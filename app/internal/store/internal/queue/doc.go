// Package queue is the durable queue of jobs. River stores them and hands them to workers. This package decides
// which jobs are one, when each runs and what becomes of it. A job passes through the files in this order:
//
//   - enqueue.go gives it a ticket, in the transaction that stores its cause. pace.go spreads out bulk work.
//   - lanes.go chooses how soon it gets a worker, and coalesce.go merges it with a like job that has not started.
//   - work.go runs it, unless turns.go has it stand aside for an older job on the same subject or commit.
//   - end.go deletes it or queues it again, and wait.go pauses its installation if it has met a rate limit.
//   - rescue.go hands it back if its server dies.
//
// Besides River's tables, the queue owns queued, paced and pauses. Of the store's records it only reads acts,
// to let an approval go first, and heads, to republish the checks of a job that was cut off.
package queue
