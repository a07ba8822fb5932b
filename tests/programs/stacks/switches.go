// Work that the Go runtime does on its own stack, on behalf of three functions. With an argument,
// Go's own profiler writes to that file.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
	"syscall"
	"time"
)

var kept [][]byte

//go:noinline
func allocate() {
	if kept = append(kept, make([]byte, 40000)); len(kept) > 200 {
		kept = nil
	}
}

//go:noinline
func trace() { runtime.Callers(0, make([]uintptr, 16)) }

//go:noinline
func clock() { time.Now() }

func cpuTime() int64 {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return usage.Utime.Nano() + usage.Stime.Nano()
}

func main() {
	if len(os.Args) > 1 {
		file, _ := os.Create(os.Args[1])
		pprof.StartCPUProfile(file)
		defer pprof.StopCPUProfile()
	}
	for _, work := range []func(){allocate, trace, clock} {
		for until := cpuTime() + 3e8; cpuTime() < until; {
			for i := 0; i < 1000; i++ {
				work()
			}
		}
	}
}
