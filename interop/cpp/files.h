#pragma once

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

// Ends the program, unless the claim holds.
inline void Require(bool holds, const std::string& claim) {
  if (holds) return;
  std::cerr << "not so: " << claim << "\n";
  std::exit(1);
}

inline std::vector<uint8_t> ReadFile(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  Require(file.good(), path + " can be read");
  return {std::istreambuf_iterator<char>(file), {}};
}

inline void WriteFile(const std::string& path, const uint8_t* data, size_t size) {
  std::ofstream file(path, std::ios::binary);
  Require(file.write(reinterpret_cast<const char*>(data), size).flush().good(), path + " can be written");
}
