"""What ptype(1) measures Python by: a heap that is far larger than the caches."""
import random


class Node:
    def __init__(self, value: int) -> None:
        self.value = value
        self.next = None


nodes = [Node(i) for i in range(600000)]
random.shuffle(nodes)
table = {str(node.value): node for node in nodes}
keys = list(table)
random.shuffle(keys)
for _ in range(2):
    sum(table[key].value for key in keys)
