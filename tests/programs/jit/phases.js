// While the thread is named Pn, only leafn runs. It is then collected, and its place is reused.
// With an argument, the process is killed before V8 can write out its jitdump.
function drive(leaf) {
  const start = process.cpuUsage();
  for (let sum = 0; process.cpuUsage(start).user < 120000;) sum = leaf(sum);
}

for (let phase = 0; phase < 4; phase++) {
  process.title = 'P' + phase;
  drive(new Function(`return function leaf${phase}(sum) {
    for (let i = 0; i < 500000; i++) sum = (Math.imul(sum, 1103515245) + i) | 0;
    return sum;
  }`)());
  for (let i = 0; i < 4; i++) gc();
}
if (process.argv[2]) process.kill(process.pid, 'SIGKILL');
