// main.toC;in_c, which spins and then calls main.backInGo.
package main

/*
void backInGo(void);
static __attribute__((noinline)) void in_c(void) {
  for (volatile int i = 0; i < 200000000; i++) {}
  backInGo();
  __asm__ volatile("");
}
*/
import "C"

var sum int

//export backInGo
//go:noinline
func backInGo() {
	for i := 0; i < 100000000; i++ {
		sum += i * sum
	}
}

//go:noinline
func toC() { C.in_c() }

func main() { toC() }
