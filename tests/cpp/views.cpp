// Every kind of array is read in place, and gives the one fit.
#define ARMA_DONT_USE_WRAPPER
#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <armadillo>
#include <array>

#include "check.hpp"

namespace {

/// `x` holds the dose, then its square.
void expect(const mills::matrix_view &x, const double *first) {
  CHECK(x.get()->data == first);
  const std::vector<double> y{3, 7, 13, 21, 31, 43, 57, 73};
  const auto coef = mills::ols(y, x).coef();
  CHECK(coef.size() == 3 && near(coef[0], 1) && near(coef[1], 1) && near(coef[2], 1));
}

void expect_dose(const mills::vector_view &x, const double *first) {
  CHECK(x.get()->data == first && x.size() == 8);
  CHECK(near(mills::normal_fit(x).coef()[0], 4.5) && near(mills::normal_cdf(x)[1], 0.97724987));
}

void containers() {
  double plain[8][2];
  std::vector<std::array<double, 2>> records;
  std::vector<double> by_columns = dose;
  for (std::size_t i = 0; i < 8; i++) {
    plain[i][0] = dose[i], plain[i][1] = dose[i] * dose[i];
    records.push_back({plain[i][0], plain[i][1]});
    by_columns.push_back(plain[i][1]);
  }
  const std::vector<double> by_rows{1, 1, 2, 4, 3, 9, 4, 16, 5, 25, 6, 36, 7, 49, 8, 64};
  expect(plain, plain[0]);
  expect(records, records[0].data());
  expect(mills::by_columns(by_columns, 8, 2), by_columns.data());
  expect(mills::by_rows(by_rows, 8, 2), by_rows.data());
  expect(mills_matrix{plain[0], 8, 2, 2, 1, nullptr}, plain[0]);
  expect_dose(dose, dose.data());
  expect_dose(mills_vector{plain[0], 8, 2}, plain[0]);
  CHECK(throws(mills::status::argument, "8 times 3", [&] { mills::by_rows(by_rows, 8, 3); }));
  CHECK(throws(mills::status::argument, "1 names for 2", [&] { mills::named(plain, {"a"}); }));
  CHECK(throws(mills::status::argument, "a matrix given", [&] { mills::normal_fit(plain); }));
  static_assert(!std::is_convertible_v<std::vector<float>, mills::vector_view>);
}

void temporaries_are_kept() {
  std::vector<double> tens(4, 10);
  const double *first = tens.data();
  mills::options settings;
  settings.weights = {std::move(tens), mills::weight_kind::frequency};
  const auto x = mills::named(std::vector<double>{1, 2, 3, 4}, {std::string(40, 'x')});
  const mills::fit fit = mills::ols({1, 3, 2, 5}, x, settings);
  CHECK(settings.weights.values.get()->data == first);
  CHECK(near(fit.se()[1], 0.119208) && fit.names()[1] == std::string(40, 'x'));
}

/// The largest lambda of y = 1, 3, 2, 5 on x = 1..4 is glmnet's.
template <class Sparse> void expect_sparse(const Sparse &x) {
  const auto path = mills::elastic_net({1, 3, 2, 5}, mills::named(x, {"x"}));
  CHECK(near(path.lambdas()[0], 1.229837) && path.names()[1] == "x");
  mills::data rows;
  rows.sparse_x = x;
  CHECK(near(path.predict(rows, path.lambdas()[0]).at(3), 2.75));
  CHECK(mills::elastic_net_cox({1, 3, 2, 5}, {1, 1, 1, 1}, x).width() == 1);
}

void eigen() {
  Eigen::MatrixXd wide = Eigen::MatrixXd::Zero(10, 4);
  wide.col(1).segment(1, 8) = Eigen::VectorXd::Map(dose.data(), 8);
  wide.col(2) = wide.col(1).cwiseAbs2();
  const Eigen::MatrixXd whole = wide.block(1, 1, 8, 2), across = whole.transpose();
  const Eigen::Matrix<double, Eigen::Dynamic, 2, Eigen::RowMajor> by_rows = whole;
  expect(whole, whole.data());
  expect(by_rows, by_rows.data());
  expect(wide.block(1, 1, 8, 2), &wide(1, 1));
  expect(across.transpose(), across.data());
  expect(Eigen::Ref<const Eigen::MatrixXd>(whole), whole.data());
  expect_dose(whole.col(0), whole.data());
  expect_dose(by_rows.col(0), by_rows.data());
  expect_dose(across.row(0), across.data());
  Eigen::SparseMatrix<double> sparse = whole.topLeftCorner(4, 1).sparseView();
  expect_sparse(sparse);
  sparse.uncompress();
  CHECK(throws(mills::status::argument, "makeCompressed", [&] { expect_sparse(sparse); }));
}

void armadillo() {
  arma::mat wide(10, 4);
  wide.col(1).rows(1, 8) = arma::vec(dose);
  wide.col(2) = arma::square(wide.col(1));
  const arma::mat whole = wide.submat(1, 1, 8, 2), across = whole.t();
  const arma::vec column = whole.col(0);
  expect(whole, whole.memptr());
  expect(wide.submat(1, 1, 8, 2), &wide(1, 1));
  expect_dose(column, column.memptr());
  expect_dose(whole.col(0), whole.memptr());
  expect_dose(across.row(0), across.memptr());
  arma::sp_mat sparse(4, 1);
  for (arma::uword i = 0; i < 4; i++) {
    sparse(i, 0) = dose[i];
  }
  expect_sparse(sparse);
}

} // namespace

int main() try {
  containers();
  temporaries_are_kept();
  eigen();
  armadillo();
} catch (const std::exception &failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
