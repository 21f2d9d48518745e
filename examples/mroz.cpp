// Married women's hours and wages in 1975 (Mroz 1987), with Eigen. Usage: mroz tests/data/mroz.csv
#include <Eigen/Core>
#include <iostream>

#include "csv.h"
#include "mills.hpp"

int main(int argc, char **argv) try {
  require(argc == 2, "usage: mroz FILE");
  static csv file;
  csv_read(&file, argv[1]);
  const auto rows = static_cast<Eigen::Index>(file.rows);
  const auto column = [&](const char *name) -> Eigen::VectorXd {
    return Eigen::VectorXd::Map(csv_vector(&file, name).data, rows);
  };
  const Eigen::VectorXd hours = column("hours"), works = column("lfp"), log_wage = column("lwage");
  Eigen::MatrixXd all(rows, 7);
  all << column("educ"), column("exper"), column("expersq"), column("nwifeinc"), column("age"),
      column("kidslt6"), column("kidsge6");

  // Both are views of the one matrix.
  const auto x = mills::named(all.leftCols(3), {"educ", "exper", "expersq"});
  const auto z =
      mills::named(all, {"educ", "exper", "expersq", "nwifeinc", "age", "kidslt6", "kidsge6"});

  mills::options robust;
  robust.vcov = mills::vcov::robust;
  const mills::fit tobit = mills::tobit(hours, z, 0, mills::infinity, robust);
  mills::data sample;
  sample.x = z;
  mills::margins request;
  request.powers = {{"expersq", "exper", 2}};
  std::cout << tobit << '\n' << tobit.margins(sample, request) << '\n';

  const mills::fit wages = mills::heckman(log_wage, x, works, z, mills::method::twostep);
  std::cout << wages << "\nThe p-value of selection is " << wages.tests()("selection", "p") << '\n';
} catch (const std::exception &failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
