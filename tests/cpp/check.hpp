// The C++ tests' harness.
#ifndef TESTS_CHECK_HPP
#define TESTS_CHECK_HPP

#include <cmath>
#include <cstdlib>
#include <iostream>
#include <sstream>

#include "mills.hpp"

inline void check(bool holds, const char *file, int line, const char *text) {
  if (!holds) {
    std::cerr << file << ':' << line << ": " << text << '\n';
    std::exit(EXIT_FAILURE);
  }
}

#define CHECK(...) check(static_cast<bool>(__VA_ARGS__), __FILE__, __LINE__, #__VA_ARGS__)

inline bool near(double value, double expected) { return std::abs(value - expected) < 1e-6; }

inline bool holds(const std::string &text, const char *part) {
  return text.find(part) != std::string::npos;
}

template <class Printable> std::string printed(const Printable &value) {
  std::ostringstream out;
  out << value;
  return out.str();
}

/// Whether `body` throws this status, with these words in its message.
template <class Body> bool throws(mills::status status, const char *words, Body body) {
  try {
    body();
  } catch (const mills::error &failure) {
    return failure.status() == status && holds(failure.what(), words);
  }
  return false;
}

/// Small data whose fits R gives: a dose, a binary outcome, and one that is censored at 0.
inline const std::vector<double> dose{1, 2, 3, 4, 5, 6, 7, 8}, binary{0, 0, 1, 0, 1, 0, 1, 1},
    censored{0, 0, 1, 0, 3, 2, 5, 4};
inline constexpr double tobit_slope = 0.968996, tobit_error = 0.233721;

#endif
