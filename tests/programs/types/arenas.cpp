// Ordinary algorithms over objects whose place tells their type: each type has its own arena, at a
// fixed address. A timer keeps unmapping the arenas, which lose nothing by it since they are shared
// memory, so page faults fall on all kinds of access and each gives the true address.
// The program prints each arena's layout, for check_arenas.py.
#include <sys/mman.h>
#include <sys/time.h>

#include <algorithm>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <span>

#define WORK __attribute__((noinline))

constexpr uintptr_t kFirstArena = 0x200000000000;
constexpr size_t kArenaSize = 1 << 20;
constexpr int kArenas = 5;
constexpr int kCount = 3000;

struct Vector {
  float x, y, z;
};
struct Particle {
  Vector position, velocity;
  double mass;
  int cell, alive;
};
struct Link {
  Link *previous, *next;
};
struct Task {
  long priority;
  Link link;
  int ticks[5];
  short state;
};
struct Node {
  Node* child[2];
  unsigned key;
  int visits;
  Task* task;
};
struct Entry {
  unsigned hash;
  char name[13];
  long hits;
  Entry* next;
};
struct Row {
  int label;
  short left[9];
  short right[9];
  double sum;
};

template <class T>
std::span<T> arena(int number, const char* name, const char* members) {
  void* start = reinterpret_cast<void*>(kFirstArena + number * kArenaSize);
  std::printf("%p %zu %s %s\n", start, sizeof(T), name, members);
  return {static_cast<T*>(start), kCount};
}

static unsigned next_random() {
  static unsigned state = 1;
  return (state = state * 1664525 + 1013904223) >> 8;
}

WORK void move(std::span<Particle> particles, float step) {
  for (Particle& p : particles) {
    if (p.alive == 0) p = {{1, 2, 3}, {0.5, 1, -1}, 1.0 + next_random() % 9, 0, 1};
    p.position.x += p.velocity.x * step;
    p.position.y += p.velocity.y * step;
    p.position.z += p.velocity.z * step;
    p.cell = static_cast<int>(next_random() % 64);
  }
}

WORK double collide(Particle* particles, int count) {
  double energy = 0;
  for (int i = 1; i + 1 < count; i += 2) {
    Particle& other = particles[next_random() % count];
    if (particles[i - 1].cell == other.cell) std::swap(particles[i].velocity, other.velocity);
    energy += particles[i + 1].mass * other.velocity.y;
  }
  return energy;
}

WORK void sort_by_cell(std::span<Particle> particles) {
  std::sort(particles.begin(), particles.end(),
            [](const Particle& a, const Particle& b) { return a.cell < b.cell; });
}

WORK long schedule(std::span<Task> tasks) {
  Link head{&head, &head};
  for (size_t i = 0; i < tasks.size(); ++i) {
    Task& task = tasks[i * 7 % tasks.size()];
    task.link = {head.previous, &head};
    head.previous = head.previous->next = &task.link;
  }
  long total = 0;
  for (Link* link = head.next; link != &head; link = link->next) {
    auto* task = reinterpret_cast<Task*>(reinterpret_cast<char*>(link) - offsetof(Task, link));
    switch (next_random() % 6) {
      case 0: task->priority++; break;
      case 1: task->state = 2; [[fallthrough]];
      case 2: task->ticks[total % 5]++; break;
      case 3: total += task->priority; break;
      case 4: total += std::accumulate(task->ticks, task->ticks + 5, 0); break;
      default: task->state ^= 1;
    }
  }
  return total;
}

WORK long depth(const Node* node) {
  if (node == nullptr) return 0;
  return node->task->state + std::max(depth(node->child[0]), depth(node->child[1]));
}

WORK long grow_tree(std::span<Node> nodes, Task* tasks) {
  Node* root = nullptr;
  for (Node& node : nodes) {
    node = {{}, next_random(), 0, &tasks[next_random() % kCount]};
    Node** place = &root;
    for (; *place != nullptr; place = &(*place)->child[node.key > (*place)->key])
      (*place)->visits++;
    *place = &node;
  }
  return depth(root);
}

WORK void count_words(std::span<Entry> entries) {
  Entry* buckets[256] = {};
  Entry* unused = entries.data();
  for (int i = 0; i < kCount; ++i) {
    const unsigned hash = next_random() % 2000;
    Entry* entry = buckets[hash % 256];
    while (entry != nullptr && entry->hash != hash) entry = entry->next;
    if (entry == nullptr) {
      entry = unused++;
      entry->hash = hash;
      for (unsigned at = 0; at < hash % 13; ++at) entry->name[at] = static_cast<char>('a' + at);
      entry->next = buckets[hash % 256];
      buckets[hash % 256] = entry;
    }
    entry->hits += entry->name[i % 13];
  }
}

WORK void smooth(Row* rows, int count, int width) {
  for (int i = 0; i < count; ++i) {
    Row& row = rows[i * 11 % count];
    const short* side = (i & 1) != 0 ? row.left : row.right;
    row.sum = std::accumulate(side + i % 3, side + width, 0.0);
    for (int j = width - 1; j > 0; --j) rows[i].right[j - 1] = rows[i].left[j];
    rows[count - 1 - i].left[i % width] = static_cast<short>(rows[i].label++);
  }
}

static void unmap_arenas(int) {
  madvise(reinterpret_cast<void*>(kFirstArena), kArenas * kArenaSize, MADV_DONTNEED);
}

int main(int argc, char** argv) {
  if (mmap(reinterpret_cast<void*>(kFirstArena), kArenas * kArenaSize, PROT_READ | PROT_WRITE,
           MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == MAP_FAILED) {
    return 1;
  }
  const auto particles = arena<Particle>(0, "Particle",
                                         "position.x=0 position.y=4 position.z=8 velocity.x=12 "
                                         "velocity.y=16 velocity.z=20 mass=24 cell=32 alive=36");
  const auto tasks =
      arena<Task>(1, "Task", "priority=0 link.previous=8 link.next=16 ticks=24 state=44");
  const auto nodes = arena<Node>(2, "Node", "child=0 key=16 visits=20 task=24");
  const auto entries = arena<Entry>(3, "Entry", "hash=0 name=4 hits=24 next=32");
  const auto rows = arena<Row>(4, "Row", "label=0 left=4 right=22 sum=40");

  std::signal(SIGALRM, unmap_arenas);
  const itimerval often{{0, 100}, {0, 100}};
  setitimer(ITIMER_REAL, &often, nullptr);
  double result = 0;
  for (int round = std::atoi(argv[argc - 1]); round > 0; --round) {
    move(particles, 0.1F);
    result += collide(particles.data(), kCount + 2 - argc);
    sort_by_cell(particles);
    result += static_cast<double>(schedule(tasks) + grow_tree(nodes, tasks.data()));
    count_words(entries);
    smooth(rows.data(), kCount + 2 - argc, 7 + argc);
  }
  return result == 0.125 ? 1 : 0;
}
