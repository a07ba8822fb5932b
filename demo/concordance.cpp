// Something to profile: indexes the lines on which each word of some made-up books occurs, then
// prints the commonest words. One thread writes the books, and each gets another to index it.
#include <pthread.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <random>
#include <sstream>
#include <string>
#include <vector>

using Index = std::map<std::string, std::vector<int>>;

[[gnu::noinline]] std::string invent_word(std::minstd_rand& random) {
  std::geometric_distribution<int> letter(0.35);
  std::string word(2 + random() % 5, ' ');
  for (char& c : word) c = "etaoinshrdlu"[letter(random) % 12];
  return word;
}

[[gnu::noinline]] std::string write_book(int lines) {
  std::minstd_rand random(lines);
  std::string book;
  for (int line = 0; line < lines; ++line) {
    for (int word = 0; word < 10; ++word) book += invent_word(random) + ' ';
    book += '\n';
  }
  return book;
}

[[gnu::noinline]] void index_line(const std::string& line, int number, Index& index) {
  std::istringstream words(line);
  for (std::string word; words >> word;) index[word].push_back(number);
}

[[gnu::noinline]] Index index_book(const std::string& book) {
  Index index;
  std::istringstream lines(book);
  int number = 0;
  for (std::string line; std::getline(lines, line);) index_line(line, ++number, index);
  return index;
}

[[gnu::noinline]] void print_commonest(const Index& index) {
  std::vector<std::pair<size_t, std::string>> ranked;
  for (const auto& [word, lines] : index) ranked.emplace_back(lines.size(), word);
  std::sort(ranked.rbegin(), ranked.rend());
  std::printf("%s: %zu\n", ranked[0].second.c_str(), ranked[0].first);
}

struct Volume {
  std::string book;
  Index index;
  pthread_t indexer{};
};

// std::thread would put a function under this that Debian's library has no name for.
void* index_volume(void* argument) {
  auto& volume = *static_cast<Volume*>(argument);
  volume.index = index_book(volume.book);
  return nullptr;
}

int main() {
  std::vector<Volume> volumes(3);
  int lines = 160'000;
  for (Volume& volume : volumes) {
    volume.book = write_book(lines);
    lines /= 2;
    if (pthread_create(&volume.indexer, nullptr, index_volume, &volume) != 0) std::abort();
  }
  for (const Volume& volume : volumes) {
    pthread_join(volume.indexer, nullptr);
    print_commonest(volume.index);
  }
  std::exit(0);  // There is no need to take the indexes apart first.
}
