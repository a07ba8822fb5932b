// Go compiles a loop with its test at the end, which a jump reaches once from before the loop.
package main

type Node struct {
	Key  int
	Pad  [6]int
	Next *Node
}

//go:noinline
func chase(node *Node, steps int) *Node {
	for i := 0; i < steps; i++ {
		node = node.Next
	}
	return node
}

func main() {
	nodes := make([]Node, 1<<19)
	// This generator visits every node before it repeats.
	for i := range nodes {
		nodes[i].Next = &nodes[(i*1664525+12345)%len(nodes)]
	}
	println(chase(&nodes[0], 3000000).Key)
}
