// Times mills through its C++ interface, on Eigen's arrays. Its arguments are those of timer.c.
#include <Eigen/Core>
#include <array>
#include <chrono>
#include <fstream>
#include <iostream>

#include "mills.hpp"

int main(int argc, char **argv) try {
  if (argc != 6) {
    throw std::invalid_argument("usage: timer ols|probit|tobit FILE columns 0 SECONDS");
  }
  std::ifstream file(argv[2], std::ios::binary);
  file.exceptions(std::ios::failbit);
  std::array<std::int32_t, 2> shape{};
  file.seekg(19).read(reinterpret_cast<char *>(shape.data()), sizeof shape);
  Eigen::MatrixXd data(shape[0], shape[1]);
  file.read(reinterpret_cast<char *>(data.data()), data.size() * 8);
  const Eigen::MatrixXd x = data.rightCols(data.cols() - 2);

  const std::string work = argv[1];
  const auto estimate = [&] {
    return work == "ols"      ? mills::ols(data.col(0), x)
           : work == "probit" ? mills::probit(data.col(0), x)
                              : mills::tobit(data.col(0), x, 0);
  };
  const auto now = [] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
  };
  double best = mills::infinity;
  const double deadline = now() + std::stod(argv[5]);
  for (int runs = 0; runs < 3 || now() < deadline; runs++) {
    const double start = now();
    estimate();
    best = std::min(best, now() - start);
  }
  std::cout.precision(17);
  std::cout << "> " << best << "\n>";
  for (const double value : estimate().coef()) {
    std::cout << ' ' << value;
  }
  std::cout << '\n';
} catch (const std::exception &failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
