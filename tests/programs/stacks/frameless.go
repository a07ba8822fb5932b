// main.main;main.caller;main.frameless, where the last has no frame for a frame pointer to find.
package main

//go:noinline
func frameless(n int) (sum int) {
	for i := 0; i < n; i++ {
		sum = sum*31 + i
	}
	return
}

//go:noinline
func caller() int { return frameless(300_000_000) + 1 }

func main() { caller() }
