#pragma once

// Steps for the tracer to follow. They are optimised, as a game's are.

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace replay::test::steps {

struct Padded {
  char kind;
  int count;
  char flag;
  std::int64_t total;
};

struct World {
  int gold = 10;
  int wood = 20;
  float speed = 1.5F;
  std::array<int, 16> cells{};
  std::array<char, 300> name{};
  std::uint64_t sum = 1;
  World* link = nullptr;
  std::unique_ptr<int> unit;
  std::vector<Padded> items;
  std::map<int, std::string> labels;
};

extern int globalCount;

void earn(World& world);
void earnTwice(World& world);
void setGold(World& world, int amount);
void fillCells(World& world);
void fillOddCellsWithAvx(World& world);
void fillOddCellsWithAvx512(World& world);
void clearName(World& world, std::size_t size);
void linkAndCount(World& world);
void replaceUnit(World& world);
void copyPadded(World& world, std::uint64_t litter);
void useLibraries(World& world);
void throwAndCatch(World& world);
void jumpBack(World& world);
void switchStacks(World& world);
void computeSpeed(World& world);
/// Writes `writes` times, computes for `rounds` without writing, and then earns.
void toil(World& world, int writes, int rounds);
void writeTo(int* place);
void callThrough(void (*function)());
int recurse(int depth);

}  // namespace replay::test::steps
