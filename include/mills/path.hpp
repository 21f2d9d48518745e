// Penalised paths.
#ifndef MILLS_PATH_HPP
#define MILLS_PATH_HPP

#include <string_view>

#include "data.hpp"
#include "options.hpp"
#include "table.hpp"

namespace mills {

enum class family : mills_family {
  gaussian = MILLS_FAMILY_GAUSSIAN,
  binomial = MILLS_FAMILY_BINOMIAL,
  poisson = MILLS_FAMILY_POISSON,
  multinomial = MILLS_FAMILY_MULTINOMIAL,
};

/// Each method is documented at its `mills_path_` function. Threads may share a path.
class path : public detail::owner<mills_path> {
public:
  using owner::owner;

  /// The number of lambdas.
  std::size_t size() const noexcept { return mills_path_len(get()); }
  /// The number of coefficients at each.
  std::size_t width() const noexcept { return mills_path_width(get()); }
  std::vector<double> lambdas() const { return detail::numbers(mills_path_lambdas(get()), size()); }
  std::vector<std::string> names() const { return detail::texts(mills_path_name, get(), width()); }
  std::vector<double> classes() const {
    return detail::numbers(mills_path_classes(get()), mills_path_class_count(get()));
  }
  /// NaN if this path has no such statistic.
  double statistic(const std::string &name) const noexcept {
    return mills_path_statistic(get(), name.c_str());
  }
  std::vector<note> notes() const {
    return detail::notes(get(), mills_path_note_count(get()), mills_path_note_code,
                         mills_path_note_text);
  }

  std::vector<double> coef(std::size_t step) const { return coefficients(mills_path_coef, step); }
  /// A lambda must not be truncated to a step: see `coef_at`.
  template <class Real, class = std::enable_if_t<std::is_floating_point_v<Real>>>
  std::vector<double> coef(Real) const = delete;
  std::vector<double> coef_at(double lambda) const {
    return coefficients(mills_path_coef_at, lambda);
  }
  table selected(double lambda) const {
    return detail::table_of(mills_path_selected, get(), lambda);
  }
  table steps() const { return detail::table_of(mills_path_steps, get()); }

  /// With classes there is one for each, one row after another.
  std::vector<double> predict(const data &rows, double lambda, const std::string &target = {},
                              const options &settings = {}) const {
    const std::size_t each = std::max<std::size_t>(mills_path_class_count(get()), 1);
    std::vector<double> values(detail::row_count(rows) * each);
    detail::call(settings).check(mills_path_predict, get(), detail::handle(rows).get(), lambda,
                                 detail::or_null(target), values.data(), values.size());
    return values;
  }

  std::string summary() const { return detail::text(mills_path_summary(get())); }
  std::string svg() const { return bytes(mills_path_svg); }
  std::string validation_svg() const { return bytes(mills_path_validation_svg); }
  std::string save() const { return bytes(mills_path_save); }
  static path load(std::string_view bytes) {
    return path(detail::make<mills_path>(mills_path_load, bytes.data(), bytes.size()));
  }

  friend std::ostream &operator<<(std::ostream &out, const path &own) {
    return out << own.summary();
  }

private:
  template <class Function, class Place>
  std::vector<double> coefficients(Function function, Place place) const {
    std::vector<double> values(width());
    detail::check(function, get(), place, values.data(), values.size());
    return values;
  }

  template <class Function> std::string bytes(Function function) const {
    return detail::text(detail::make<mills_bytes>(function, get()));
  }
};

inline path elastic_net(const vector_view &y, const matrix_view &x, family kind = family::gaussian,
                        double alpha = 1, const options &settings = {}) {
  return path(detail::call(settings).make<mills_path>(mills_elastic_net, y.get(), x.get(),
                                                      static_cast<mills_family>(kind), alpha));
}

inline path elastic_net(const vector_view &y, const sparse_view &x, family kind = family::gaussian,
                        double alpha = 1, const options &settings = {}) {
  return path(detail::call(settings).make<mills_path>(mills_elastic_net_sparse, y.get(), x.get(),
                                                      static_cast<mills_family>(kind), alpha));
}

inline path elastic_net_cox(const vector_view &time, const vector_view &event, const matrix_view &x,
                            double alpha = 1, const options &settings = {}) {
  return path(detail::call(settings).make<mills_path>(mills_elastic_net_cox, time.get(),
                                                      event.get(), x.get(), alpha));
}

inline path elastic_net_cox(const vector_view &time, const vector_view &event, const sparse_view &x,
                            double alpha = 1, const options &settings = {}) {
  return path(detail::call(settings).make<mills_path>(mills_elastic_net_cox_sparse, time.get(),
                                                      event.get(), x.get(), alpha));
}

} // namespace mills

#endif
