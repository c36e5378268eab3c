package index

// A Worklist finds a fixed point over a call graph. As long as what is known of each node only grows, the result does
// not depend on the order of the nodes. The zero Worklist is ready for use.
type Worklist[N comparable] struct {
	queue   []N
	waiting map[N]bool
}

// Add asks for a node to be visited, again if it has been.
func (w *Worklist[N]) Add(node N) {
	if w.waiting == nil {
		w.waiting = map[N]bool{}
	}
	if !w.waiting[node] {
		w.waiting[node], w.queue = true, append(w.queue, node)
	}
}

// Drain yields nodes until none waits. The loop's body adds those that depend on what it has changed.
func (w *Worklist[N]) Drain(yield func(N) bool) {
	for len(w.queue) > 0 {
		node := w.queue[0]
		w.queue = w.queue[1:]
		if delete(w.waiting, node); !yield(node) {
			return
		}
	}
}
