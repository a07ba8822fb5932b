// Something to profile: indexes the lines on which each word of a made-up book occurs, then prints
// the commonest words.
#include <algorithm>
#include <cstdio>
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
  std::minstd_rand random(1);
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
  for (size_t i = 0; i < 3; ++i)
    std::printf("%s: %zu\n", ranked[i].second.c_str(), ranked[i].first);
}

int main() { print_commonest(index_book(write_book(200'000))); }
