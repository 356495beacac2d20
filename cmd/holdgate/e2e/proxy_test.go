package e2e_test

import (
	"io"
	"net"
	"sync"
	"testing"
)

// A proxy carries TCP connections on loopback to one address, until the test breaks the link.
type proxy struct {
	address string

	// flowing is held to stall the traffic.
	flowing sync.RWMutex

	mu          sync.Mutex
	refusing    bool
	connections []net.Conn
}

func newProxy(t *testing.T, target string) *proxy {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	check(t, err)
	p := &proxy{address: listener.Addr().String()}
	t.Cleanup(func() {
		check(t, listener.Close())
		p.refuse()
	})
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := new(net.Dialer).DialContext(t.Context(), "tcp", target)
			if err != nil {
				near.Close()
				continue
			}
			p.join(near, far)
		}
	}()
	return p
}

func (p *proxy) join(near, far net.Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.refusing {
		near.Close()
		far.Close()
		return
	}
	p.connections = append(p.connections, near, far)
	go p.carry(near, far)
	go p.carry(far, near)
}

func (p *proxy) carry(from, to net.Conn) {
	defer to.Close()
	_, _ = io.Copy(stallingWriter{to, &p.flowing}, from) // it ends when either side closes
}

type stallingWriter struct {
	to      io.Writer
	flowing *sync.RWMutex
}

func (w stallingWriter) Write(data []byte) (int, error) {
	w.flowing.RLock()
	defer w.flowing.RUnlock()
	return w.to.Write(data)
}

// refuse ends every connection, and each new one at once, as when the database is down.
func (p *proxy) refuse() (restore func()) {
	p.setRefusing(true)
	return func() { p.setRefusing(false) }
}

func (p *proxy) setRefusing(refusing bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.connections {
		c.Close()
	}
	p.refusing, p.connections = refusing, nil
}

// hang keeps connections open and passes nothing on, as when the network drops packets.
func (p *proxy) hang() (restore func()) {
	p.flowing.Lock()
	return p.flowing.Unlock
}
