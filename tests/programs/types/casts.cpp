// Containers and casts, of which DWARF says nothing. cases.h explains the form.
#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "cases.h"

// Only `count` lies in a page that nothing has touched.
struct Stock {
  Stock() {}
  long id;
  char before[2 * PAGE];
  mutable long count;
  char after[2 * PAGE];

  bool operator<(const Stock& other) const { return this < &other; }
};
// Its maps have nodes in which the same offset is another member.
struct Decoy {
  Decoy() {}
  long id;
  char before[2 * PAGE];
  long other;
  char after[2 * PAGE];
};

// expect map_walk: struct Stock, 8200, count or struct std::pair<*Stock>, 8208, second.count
CASE void map_walk(std::map<long, Stock>& map) {
  for (auto& entry : map) entry.second.count = 1;
}
// expect map_find: struct Stock, 8200, count or struct std::pair<*Stock>, 8208, second.count
CASE void map_find(std::map<long, Stock>& map, long key) {
  if (auto found = map.find(key); found != map.end()) found->second.count = 1;
}
// expect map_at: struct Stock, 8200, count or struct std::pair<*Stock>, 8208, second.count
CASE void map_at(std::map<long, Stock>& map, long key) { map.at(key).count = 1; }
// expect map_index: struct Stock, 8200, count or struct std::pair<*Stock>, 8208, second.count
CASE void map_index(std::map<long, Stock>& map, long key) { map[key].count = 1; }
// expect map_by_name: struct Stock, 8200, count or struct std::pair<*Stock>, 8232, second.count
CASE void map_by_name(std::map<std::string, Stock>& map, const std::string& key) {
  map.find(key)->second.count = 1;
}
// expect map_decoy: struct Decoy, 8200, other or struct std::pair<*Decoy>, 8208, second.other
CASE void map_decoy(std::map<long, Decoy>& map, long key) { map.find(key)->second.other = 1; }
// expect hash_walk: struct Stock, 8200, count or struct std::pair<*Stock>, 8208, second.count
CASE void hash_walk(std::unordered_map<long, Stock>& map) {
  for (auto& [key, stock] : map) stock.count = 1;
}
// expect hash_find: struct Stock, 8200, count or struct std::pair<*Stock>, 8208, second.count
CASE void hash_find(std::unordered_map<long, Stock>& map, long key) {
  if (auto found = map.find(key); found != map.end()) found->second.count = 1;
}
// expect hash_index: struct Stock, 8200, count or struct std::pair<*Stock>, 8208, second.count
CASE void hash_index(std::unordered_map<long, Stock>& map, long key) { map[key].count = 1; }
// expect hash_by_name: struct Stock, 8200, count or struct std::pair<*Stock>, 8232, second.count
CASE void hash_by_name(std::unordered_map<std::string, Stock>& map, const std::string& key) {
  map.find(key)->second.count = 1;
}
// expect hash_decoy: struct Decoy, 8200, other or struct std::pair<*Decoy>, 8208, second.other
CASE void hash_decoy(std::unordered_map<long, Decoy>& map, long key) { map.at(key).other = 1; }
// expect list_walk: struct Stock, 8200, count
CASE void list_walk(std::list<Stock>& list) {
  for (Stock& stock : list) stock.count = 1;
}
// expect list_back: struct Stock, 8200, count
CASE void list_back(std::list<Stock>& list) { list.back().count = 1; }
// expect set_first: struct Stock, 8200, count
CASE void set_first(std::set<Stock>& set) { set.begin()->count = 1; }

struct Event {
  int kind;
  long time;
};
struct KeyEvent : Event {
  long code;
};
struct MouseEvent : Event {
  long x;
  double pressure;
};

// expect one_class_fits: struct MouseEvent, 24, pressure
CASE void one_class_fits(Event* event, double pressure) {
  static_cast<MouseEvent*>(event)->pressure = pressure;
}
// expect two_classes_fit: struct KeyEvent, 16, code or unknown
CASE void two_classes_fit(Event* event) { static_cast<KeyEvent*>(event)->code = 1; }

struct Object {
  long references;
};
struct Blob : Object {
  long hash;
  char bytes[8];
};
struct String : Object {
  long hash;
  unsigned interned : 2, kind : 3, ready : 1;
};

// expect by_bit_fields: struct String, 8, hash
// expect-O0 by_bit_fields: struct String, 8, hash or unknown
CASE bool by_bit_fields(Object* object, long hash) {
  return static_cast<volatile String*>(object)->hash == hash &&
         static_cast<String*>(object)->kind == 0;
}
// expect by_plain_mask: struct Blob, 8, hash or unknown
CASE bool by_plain_mask(Object* object, long hash) {
  return static_cast<volatile Blob*>(object)->hash == hash &&
         (static_cast<Blob*>(object)->bytes[0] & 3) == 0;
}

struct Link {
  Link* next;
};
struct Task {
  long priority;
  int state;
  Link link;
};

// expect container_of: struct Task, 8, state
CASE void container_of(Link* link) {
  reinterpret_cast<Task*>(reinterpret_cast<char*>(link) - offsetof(Task, link))->state = 1;
}

struct Text {
  char small[8];
};
struct Table {
  long flags, size, used;
};
struct Value {
  union {
    long number;
    Text* text;
    Table* table;
  };
};

// expect from_union: struct Table, 16, used
CASE void from_union(Value* value) { value->table->used = 1; }

struct Header {
  long length, capacity;
};
struct Point {
  long x, y;
};

// expect behind_header: struct Point, 8, y or unknown
CASE void behind_header(Header* header, long index) {
  reinterpret_cast<Point*>(header + 1)[index].y = 1;
}

struct Keys {
  long size;
  char indexes[];
};

// expect behind_bytes: struct Point, 8, y or unknown
CASE void behind_bytes(Keys* keys, long skip, long index) {
  reinterpret_cast<Point*>(keys->indexes + skip)[index].y = 1;
}

// expect wrong_width: unknown
CASE void wrong_width(Header* header, float value) {
  *reinterpret_cast<float*>(&header->capacity) = value;
}

// expect in_optional: struct Table, 8, size or class std::optional<Table>, 8, *size
CASE void in_optional(std::optional<Table>& table) { table->size = 1; }

// Each of the container's nodes has pages of its own.
template <class Map, class Key = long>
Map& map_of(Key key = 7) {
  Map& map = *new Map;
  map[key];
  return map;
}

template <class T>
T* fresh_as() {
  return static_cast<T*>(fresh());
}

C_LINKAGE void run_cases() {
  const std::string name = "seven";
  map_walk(map_of<std::map<long, Stock>>());
  map_find(map_of<std::map<long, Stock>>(), 7);
  map_at(map_of<std::map<long, Stock>>(), 7);
  map_index(map_of<std::map<long, Stock>>(), 7);
  map_by_name(map_of<std::map<std::string, Stock>>(name), name);
  map_decoy(map_of<std::map<long, Decoy>>(), 7);
  hash_walk(map_of<std::unordered_map<long, Stock>>());
  hash_find(map_of<std::unordered_map<long, Stock>>(), 7);
  hash_index(map_of<std::unordered_map<long, Stock>>(), 7);
  hash_by_name(map_of<std::unordered_map<std::string, Stock>>(name), name);
  hash_decoy(map_of<std::unordered_map<long, Decoy>>(), 7);
  list_walk(*new std::list<Stock>(1));
  list_back(*new std::list<Stock>(1));
  auto& set = *new std::set<Stock>;
  set.emplace();
  set_first(set);

  one_class_fits(fresh_as<MouseEvent>(), 1);
  two_classes_fit(fresh_as<KeyEvent>());
  by_bit_fields(fresh_as<String>(), 0);
  by_plain_mask(fresh_as<Blob>(), 0);
  container_of(&fresh_as<Task>()->link);
  Value value;
  value.table = fresh_as<Table>();
  from_union(&value);
  behind_header(fresh_as<Header>(), 3);
  behind_bytes(fresh_as<Keys>(), 16, 3);
  wrong_width(fresh_as<Header>(), 1);
  in_optional(*fresh_as<std::optional<Table>>());
}
