// outer;inner, for half a second of CPU time.
function inner(x) {
  for (let i = 0; i < 1e6; i++) x = (Math.imul(x, 31) + i) | 0;
  return x;
}
function outer(x) {
  return inner(x) + 1;
}
for (const start = process.cpuUsage(); process.cpuUsage(start).user < 5e5;) outer(1);
