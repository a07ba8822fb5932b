// Writes Go's own profiles of itself: cpu.pprof and heap.pprof.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
)

var kept [][]byte
var sum int

//go:noinline
func spin() {
	for i := 0; i < 400_000_000; i++ {
		sum += i
	}
}

//go:noinline
func hoard() {
	for i := 0; i < 64; i++ {
		kept = append(kept, make([]byte, 1<<20))
	}
}

func main() {
	cpu, _ := os.Create("cpu.pprof")
	pprof.StartCPUProfile(cpu)
	spin()
	hoard()
	pprof.StopCPUProfile()
	runtime.GC()
	heap, _ := os.Create("heap.pprof")
	pprof.WriteHeapProfile(heap)
}
