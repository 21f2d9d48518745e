// Tables, and the notes on a result.
#ifndef MILLS_TABLE_HPP
#define MILLS_TABLE_HPP

#include <algorithm>
#include <functional>
#include <ostream>

#include "error.hpp"

namespace mills {

/// Numbers with named rows and columns.
class table : public detail::owner<mills_table> {
public:
  using owner::owner;

  std::size_t rows() const noexcept { return mills_table_rows(get()); }
  std::size_t cols() const noexcept { return mills_table_cols(get()); }
  /// Whether its rows are only numbered, as those of a curve are.
  bool is_numbered() const noexcept { return mills_table_is_numbered(get()); }

  std::vector<std::string> row_names() const {
    return detail::texts(mills_table_row_name, get(), rows());
  }
  std::vector<std::string> col_names() const {
    return detail::texts(mills_table_col_name, get(), cols());
  }

  /// The numbers, one row after another. They live as long as the table.
  const double *values() const noexcept { return mills_table_values(get()); }

  /// One number by position, from 0.
  double operator()(std::size_t row, std::size_t col) const {
    detail::require(row < rows() && col < cols(), "the position is outside the table");
    return values()[row * cols() + col];
  }

  /// One number by name. A name that the table lacks is an error.
  double operator()(const std::string &row, const std::string &col) const {
    const double value = mills_table_get(get(), row.c_str(), col.c_str());
    return value == value ? value : (*this)(find(row_names(), row), find(col_names(), col));
  }

  double operator()(std::size_t row, const std::string &col) const {
    return (*this)(row, find(col_names(), col));
  }
  double operator()(const std::string &row, std::size_t col) const {
    return (*this)(find(row_names(), row), col);
  }

  std::vector<double> column(const std::string &name) const {
    const std::size_t col = find(col_names(), name), width = cols();
    std::vector<double> found(rows());
    for (std::size_t row = 0; row < found.size(); row++) {
      found[row] = values()[row * width + col];
    }
    return found;
  }

  std::string text() const { return detail::text(mills_table_text(get())); }

  /// Whether it holds survival curves or a profile over rho, which `svg` draws.
  bool has_picture() const noexcept { return mills_table_has_picture(get()); }

  std::string svg(const std::string &title = {},
                  const std::vector<std::string> &labels = {}) const {
    return detail::text(detail::make<mills_bytes>(mills_table_svg, get(), detail::or_null(title),
                                                  detail::strings(labels).get(), labels.size()));
  }

  friend std::ostream &operator<<(std::ostream &out, const table &own) { return out << own.text(); }

private:
  static std::size_t find(const std::vector<std::string> &names, const std::string &name) {
    const auto found = std::find(names.begin(), names.end(), name);
    detail::require(found != names.end(), "the table has no `" + name + "`");
    return static_cast<std::size_t>(found - names.begin());
  }
};

/// A warning to read before publishing.
struct note {
  /// One of `MILLS_NOTE_*`.
  mills_note code;
  std::string text;
};

namespace detail {

template <class Function, class... Arguments>
table table_of(Function function, Arguments... arguments) {
  return table(make<mills_table>(function, arguments...));
}

template <class Handle, class Code, class Text>
std::vector<note> notes(const Handle *handle, std::size_t count, Code code, Text sentence) {
  std::vector<note> found;
  for (std::size_t k = 0; k < count; k++) {
    found.push_back({code(handle, k), text(sentence(handle, k))});
  }
  return found;
}

/// The handles of some results, which have no labels or one each.
template <class Result>
auto handles(const std::vector<std::reference_wrapper<const Result>> &results,
             const std::vector<std::string> &labels) {
  require(labels.empty() || labels.size() == results.size(),
          "there must be one label for each result, or none");
  std::vector<decltype(results[0].get().get())> found;
  found.reserve(results.size());
  for (const Result &result : results) {
    found.push_back(result.get());
  }
  return found;
}

} // namespace detail
} // namespace mills

#endif
