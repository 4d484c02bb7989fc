package shell

import "sync"

// connections tells of each connection that a Remote makes.
type connections struct {
	mu   sync.Mutex
	made int
	next chan struct{} // nil while nobody waits
}

func (c *connections) add() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.made++
	if c.next != nil {
		close(c.next)
		c.next = nil
	}
}

func (c *connections) anyMade() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.made > 0
}

// NextConnection is closed once a command has connected anew. It starts no connection itself.
func (r *Remote) NextConnection() <-chan struct{} {
	c := &r.connections
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.next == nil {
		c.next = make(chan struct{})
	}
	return c.next
}
