"""What ptype(1) measures Python by: calls, objects, dictionaries, sorting, JSON and regexes."""
import collections
import json
import re


class Point:
    def __init__(self, x: float, y: float) -> None:
        self.x = x
        self.y = y

    def distance(self, other: "Point") -> float:
        return (self.x - other.x) ** 2 + (self.y - other.y) ** 2


def fib(n: int) -> int:
    return n if n < 2 else fib(n - 1) + fib(n - 2)


for _ in range(4):
    fib(27)
    points = [Point(i, i * 2.0) for i in range(500)]
    sum(a.distance(b) for a in points for b in points)
    table = {str(i): i for i in range(200000)}
    sorted(table, key=lambda key: -table[key])
    json.loads(json.dumps(table))
    collections.Counter(re.findall(r"\d\d", " ".join(table)))
