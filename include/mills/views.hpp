// Views of the caller's arrays. Eigen's and Armadillo's are known by their members alone.
//
// A view borrows a named array, which must outlive it. It takes over a temporary that owns its
// numbers, so that `options.offset = make_offset()` does not dangle. Neither copies the numbers.
#ifndef MILLS_VIEWS_HPP
#define MILLS_VIEWS_HPP

#include <initializer_list>
#include <iterator>
#include <optional>
#include <type_traits>
#include <utility>

#include "error.hpp"

namespace mills {
namespace detail {

/// Overloads are tried from the highest rank.
template <int Rank> struct rank : rank<Rank - 1> {};
template <> struct rank<0> {};

template <class Pointer>
using if_doubles = std::enable_if_t<std::is_convertible_v<Pointer, const double *>, mills_matrix>;

template <class Size, class Stride>
mills_matrix shaped(const double *data, Size rows, Size cols, Stride down, Stride across) {
  return {data,
          static_cast<std::size_t>(rows),
          static_cast<std::size_t>(cols),
          static_cast<std::ptrdiff_t>(down),
          static_cast<std::ptrdiff_t>(across),
          nullptr};
}

/// An Eigen matrix, map or block.
template <class A>
auto layout(const A &a, rank<4>) -> if_doubles<decltype(void(a.rowStride()), a.data())> {
  return shaped(a.data(), a.rows(), a.cols(), a.rowStride(), a.colStride());
}

/// A part of an Armadillo matrix.
template <class A>
auto layout(const A &a, rank<3>) -> if_doubles<decltype(void(a.aux_row1), a.m.memptr())> {
  const double *first = a.n_elem ? a.m.colptr(a.aux_col1) + a.aux_row1 : nullptr;
  return shaped(first, a.n_rows, a.n_cols, decltype(a.n_rows){1}, a.m.n_rows);
}

/// An Armadillo matrix. A cube has no `colptr`.
template <class A> auto layout(const A &a, rank<2>) -> if_doubles<decltype(a.colptr(0))> {
  return shaped(a.memptr(), a.n_rows, a.n_cols, decltype(a.n_rows){1}, a.n_rows);
}

/// Contiguous rows of a fixed width: `double[n][k]`, or a vector of `std::array<double, k>`.
template <class Row> struct width : std::tuple_size<Row> {};
template <std::size_t Width> struct width<double[Width]> : std::extent<double[Width]> {};

template <class A, class Row = std::remove_cv_t<
                       std::remove_reference_t<decltype(*std::data(std::declval<const A &>()))>>>
auto layout(const A &a, rank<1>)
    -> std::enable_if_t<std::is_trivial_v<Row>, if_doubles<decltype(std::data(*std::data(a)))>> {
  const double *first = std::size(a) ? std::data(*std::data(a)) : nullptr;
  return shaped(first, std::size(a), width<Row>::value, sizeof(Row) / sizeof(double), size_t{1});
}

/// A container of doubles, as one column. Some have a `data()` and yet gaps between their elements.
template <class A>
auto layout(const A &a, rank<0>) -> if_doubles<decltype(void(std::begin(a)), std::data(a))> {
  const auto len = static_cast<std::ptrdiff_t>(std::size(a));
  require(len == 0 || &*std::next(std::begin(a), len - 1) == std::data(a) + len - 1,
          "the container's elements are not contiguous");
  return shaped<std::ptrdiff_t>(std::data(a), len, 1, 1, 0);
}

template <class A> using if_dense = decltype(layout(std::declval<const A &>(), rank<4>{}));

/// Eigen's compressed columns.
template <class A>
auto compressed(const A &a, rank<1>) -> decltype(void(a.outerIndexPtr()), mills_sparse{}) {
  static_assert(!A::IsRowMajor, "a sparse matrix must be stored by columns");
  require(a.isCompressed(), "the sparse matrix has gaps; call its makeCompressed() first");
  return {a.valuePtr(),
          a.innerIndexPtr(),
          a.outerIndexPtr(),
          static_cast<std::size_t>(a.rows()),
          static_cast<std::size_t>(a.cols()),
          sizeof *a.outerIndexPtr(),
          0,
          nullptr};
}

/// Armadillo's.
template <class A>
auto compressed(const A &a, rank<0>) -> decltype(void(a.col_ptrs), mills_sparse{}) {
  a.sync();
  return {a.values, a.row_indices, a.col_ptrs, a.n_rows, a.n_cols, sizeof *a.col_ptrs, 0, nullptr};
}

template <class A> using if_sparse = decltype(compressed(std::declval<const A &>(), rank<1>{}));

/// A C view, and whatever it needs kept alive.
template <class View> class view {
public:
  /// The view for a call to the C interface, or null if this one was left empty.
  const View *get() const noexcept { return view_ ? &*view_ : nullptr; }

  explicit operator bool() const noexcept { return view_.has_value(); }

protected:
  /// The array itself if it has a name, and otherwise its new home.
  template <class A> const auto &hold(A &&array) {
    if constexpr (std::is_lvalue_reference_v<A>) {
      return array;
    } else {
      const auto home = std::make_shared<const std::remove_cv_t<A>>(std::forward<A>(array));
      array_ = home;
      return *home;
    }
  }

  void name(std::vector<std::string> names) {
    View own = shape();
    require(view_ && names.size() == own.cols, "there are " + std::to_string(names.size()) +
                                                   " names for " + std::to_string(own.cols) +
                                                   " columns");
    names_ = std::make_shared<const std::vector<std::string>>(std::move(names));
    pointers_ = std::make_shared<const strings>(*names_);
    own.names = pointers_->get();
    view_ = own;
  }

  View shape() const noexcept { return view_.value_or(View{}); }

  std::optional<View> view_;

private:
  std::shared_ptr<const void> array_;
  std::shared_ptr<const std::vector<std::string>> names_;
  std::shared_ptr<const strings> pointers_;
};

} // namespace detail

/// One number for each row. NaN is missing.
class vector_view : public detail::view<mills_vector> {
public:
  vector_view() = default;
  vector_view(const mills_vector &given) { view_ = given; }

  vector_view(std::initializer_list<double> values) : vector_view(std::vector<double>(values)) {}

  /// A container of doubles, or a matrix that has one row or one column.
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): a view is no array, so it is copied.
  template <class A, class = detail::if_dense<A>> vector_view(A &&array) {
    const mills_matrix found = detail::layout(hold(std::forward<A>(array)), detail::rank<4>{});
    detail::require(found.cols == 1 || found.rows == 1, "a vector was wanted, but a matrix given");
    view_ = found.cols == 1 ? mills_vector{found.data, found.rows, found.row_stride}
                            : mills_vector{found.data, found.cols, found.col_stride};
  }

  std::size_t size() const noexcept { return shape().len; }
};

/// Regressors: one row for each observation. NaN is missing.
class matrix_view : public detail::view<mills_matrix> {
public:
  matrix_view() = default;
  matrix_view(const mills_matrix &given) { view_ = given; }

  /// A matrix, contiguous rows of a fixed width, or a container of doubles as one column.
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): a view is no array, so it is copied.
  template <class A, class = detail::if_dense<A>> matrix_view(A &&array) {
    view_ = detail::layout(hold(std::forward<A>(array)), detail::rank<4>{});
  }

  std::size_t rows() const noexcept { return shape().rows; }

  friend matrix_view named(matrix_view matrix, std::vector<std::string> names);
  friend matrix_view by_rows(matrix_view flat, std::size_t rows, std::size_t cols);
  friend matrix_view by_columns(matrix_view flat, std::size_t rows, std::size_t cols);

private:
  /// Cuts one column of numbers into a matrix.
  void fold(std::size_t rows, std::size_t cols, std::size_t down, std::size_t across) {
    const mills_matrix flat = shape();
    const bool fills = cols ? flat.rows % cols == 0 && flat.rows / cols == rows : !flat.rows;
    detail::require(flat.cols == 1 && fills, "the array is not a flat one of " +
                                                 std::to_string(rows) + " times " +
                                                 std::to_string(cols) + " numbers");
    const auto step = static_cast<std::size_t>(flat.row_stride);
    view_ = detail::shaped(flat.data, rows, cols, down * step, across * step);
  }
};

/// A matrix in compressed sparse columns, for a penalised path.
class sparse_view : public detail::view<mills_sparse> {
public:
  sparse_view() = default;
  sparse_view(const mills_sparse &given) { view_ = given; }

  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): a view is no array, so it is copied.
  template <class A, class = detail::if_sparse<A>> sparse_view(A &&array) {
    view_ = detail::compressed(hold(std::forward<A>(array)), detail::rank<1>{});
  }

  std::size_t rows() const noexcept { return shape().rows; }

  friend sparse_view named(sparse_view matrix, std::vector<std::string> names);
};

/// The same matrix with a name for each column.
inline matrix_view named(matrix_view matrix, std::vector<std::string> names) {
  matrix.name(std::move(names));
  return matrix;
}

inline sparse_view named(sparse_view matrix, std::vector<std::string> names) {
  matrix.name(std::move(names));
  return matrix;
}

/// A flat container that holds one row after another.
inline matrix_view by_rows(matrix_view flat, std::size_t rows, std::size_t cols) {
  flat.fold(rows, cols, cols, 1);
  return flat;
}

/// A flat container that holds one column after another.
inline matrix_view by_columns(matrix_view flat, std::size_t rows, std::size_t cols) {
  flat.fold(rows, cols, 1, rows);
  return flat;
}

} // namespace mills

#endif
