-- What ptype(1) measures Lua by: calls, tables, sorting and patterns.
local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end

for _ = 1, 4 do
  fib(30)
  local points, numbers, words, sum = {}, {}, {}, 0
  for i = 1, 200000 do points["k" .. i] = {x = i, y = i * 2.5} end
  for _, point in pairs(points) do sum = sum + point.x * point.y end
  for i = 1, 100000 do numbers[i], words[i] = i * 7919 % 10007, tostring(i) end
  table.sort(numbers)
  table.concat(words, " "):gsub("%d%d", "x")
end
