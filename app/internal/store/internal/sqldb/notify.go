package sqldb

import (
	"context"
	"database/sql"

	"github.com/riverqueue/river/riverdriver"
)

// notifyInMemory returns a driver for a database that has one process and one writer. River's own passes
// notifications through a table, which it reads every 50 ms. These arrive at once, even before the
// commit, but a fetch is a write and so waits for that.
//
// River has no setting for this, and to poll often instead is slower and costs more processor time. River does
// not promise to keep its driver's interface: check this file at each upgrade.
func notifyInMemory(driver riverdriver.Driver[*sql.Tx]) riverdriver.Driver[*sql.Tx] {
	return memoryDriver{driver, make(chan *riverdriver.Notification, 64)}
}

type memoryDriver struct {
	riverdriver.Driver[*sql.Tx]
	notices chan *riverdriver.Notification
}

func (d memoryDriver) GetListener(params *riverdriver.GetListenenerParams) riverdriver.Listener {
	return memoryListener{d.Driver.GetListener(params), d.notices}
}

func (d memoryDriver) UnwrapExecutor(tx *sql.Tx) riverdriver.ExecutorTx {
	return memoryNotifier{d.Driver.UnwrapExecutor(tx), d.notices}
}

type memoryListener struct {
	riverdriver.Listener
	notices <-chan *riverdriver.Notification
}

func (l memoryListener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	select {
	case notice := <-l.notices:
		return notice, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

type memoryNotifier struct {
	riverdriver.ExecutorTx
	notices chan<- *riverdriver.Notification
}

func (n memoryNotifier) NotifyMany(_ context.Context, params *riverdriver.NotifyManyParams) error {
	for _, payload := range params.Payload {
		select {
		case n.notices <- &riverdriver.Notification{Topic: params.Topic, Payload: payload}:
		default: // the workers also poll
		}
	}
	return nil
}
