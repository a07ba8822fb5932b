// Spends its time in a leaf without a frame, in one with a frame, and deeper than a stack copy.
package main

//go:noinline
func frameless(n int) (sum int) {
	for i := 0; i < n; i++ {
		sum = sum*31 + i
	}
	return
}

//go:noinline
func framed(n int) int {
	var counts [64]int
	for i := 0; i < n; i++ {
		counts[i%64]++
	}
	return counts[n%64]
}

//go:noinline
func caller() int { return frameless(60_000_000) + framed(30_000_000) }

//go:noinline
func deep(depth int, works bool) int {
	var ballast [512]int
	ballast[depth] = depth
	if depth == 1 && works {
		return caller()
	} else if depth == 1 {
		return 0
	}
	return deep(depth-1, works) + ballast[depth/2]
}

//go:noinline
func outer() int { return deep(20, true) + 1 }

func main() {
	caller()
	// Before 1.21, Go on arm64 leaves the frame pointers behind when it moves a stack that has grown.
	deep(25, false)
	outer()
}
