// A fitted model, and what follows it.
#ifndef MILLS_FIT_HPP
#define MILLS_FIT_HPP

#include <string_view>

#include "data.hpp"
#include "options.hpp"
#include "table.hpp"

namespace mills {

/// Whether a parameter was estimated.
enum class state : mills_state {
  estimated = MILLS_STATE_ESTIMATED,
  collinear = MILLS_STATE_COLLINEAR,
  separates_up = MILLS_STATE_SEPARATES_UP,
  separates_down = MILLS_STATE_SEPARATES_DOWN,
};

enum class residual : mills_residual {
  response = MILLS_RESIDUAL_RESPONSE,
  generalised = MILLS_RESIDUAL_GENERALISED,
  selection = MILLS_RESIDUAL_SELECTION,
  martingale = MILLS_RESIDUAL_MARTINGALE,
  deviance = MILLS_RESIDUAL_DEVIANCE,
  score = MILLS_RESIDUAL_SCORE,
  schoenfeld = MILLS_RESIDUAL_SCHOENFELD,
  scaled_schoenfeld = MILLS_RESIDUAL_SCALED_SCHOENFELD,
  dfbeta = MILLS_RESIDUAL_DFBETA,
};

enum class transform : mills_transform {
  km = MILLS_TRANSFORM_KM,
  rank = MILLS_TRANSFORM_RANK,
  log = MILLS_TRANSFORM_LOG,
  identity = MILLS_TRANSFORM_IDENTITY,
};

enum class format : mills_format {
  text = MILLS_FORMAT_TEXT,
  markdown = MILLS_FORMAT_MARKDOWN,
  latex = MILLS_FORMAT_LATEX,
};

struct prediction {
  std::vector<double> values, se;
};

/// Each method is documented at its `mills_fit_` function. Threads may share a fit.
class fit : public detail::owner<mills_fit> {
public:
  using owner::owner;

  std::string model() const { return detail::text(mills_fit_model(get())); }
  std::size_t size() const noexcept { return mills_fit_len(get()); }
  std::vector<std::string> names() const { return detail::texts(mills_fit_name, get(), size()); }
  std::vector<double> coef() const { return detail::numbers(mills_fit_coef(get()), size()); }
  std::vector<double> se() const { return detail::numbers(mills_fit_se(get()), size()); }
  /// A symmetric square of side `size()`.
  std::vector<double> vcov() const {
    return detail::numbers(mills_fit_vcov(get()), size() * size());
  }
  std::vector<double> gradient() const {
    return detail::numbers(mills_fit_gradient(get()), size());
  }
  mills::state state(std::size_t parameter) const {
    detail::require(parameter < size(), "the fit has no such parameter");
    return static_cast<mills::state>(mills_fit_state(get(), parameter));
  }

  double loglik() const noexcept { return mills_fit_loglik(get()); }
  double nobs() const noexcept { return mills_fit_nobs(get()); }
  double df() const noexcept { return mills_fit_df(get()); }
  double level() const noexcept { return mills_fit_level(get()); }
  bool converged() const noexcept { return mills_fit_converged(get()); }
  /// NaN if this fit has no such statistic.
  double statistic(const std::string &name) const noexcept {
    return mills_fit_statistic(get(), name.c_str());
  }
  std::vector<std::string> targets() const {
    return detail::texts(mills_fit_target_name, get(), mills_fit_target_count(get()));
  }
  std::vector<double> classes() const {
    return detail::numbers(mills_fit_classes(get()), mills_fit_class_count(get()));
  }
  std::vector<note> notes() const {
    return detail::notes(get(), mills_fit_note_count(get()), mills_fit_note_code,
                         mills_fit_note_text);
  }

  std::string summary() const { return detail::text(mills_fit_summary(get())); }
  table coefficients() const { return detail::table_of(mills_fit_coefficients, get()); }
  table ratios() const { return detail::table_of(mills_fit_ratios, get()); }
  table effects() const { return detail::table_of(mills_fit_effects, get()); }
  table statistics() const { return detail::table_of(mills_fit_statistics, get()); }
  table tests() const { return detail::table_of(mills_fit_tests, get()); }
  table maxima() const { return detail::table_of(mills_fit_maxima, get()); }
  fit at_level(double level) const {
    return fit(detail::make<mills_fit>(mills_fit_at_level, get(), level));
  }

  table combine(const matrix_view &weights, const options &settings = {}) const {
    return table(detail::call(settings).make<mills_table>(mills_fit_combine, get(), weights.get()));
  }
  table wald_test(const matrix_view &weights, const vector_view &values = {}) const {
    return detail::table_of(mills_fit_wald_test, get(), weights.get(), values.get());
  }
  table lr_test(const fit &other) const {
    return detail::table_of(mills_fit_lr_test, get(), other.get());
  }

  /// An empty `target` is the fit's default.
  std::vector<double> predict(const data &rows, const std::string &target = {},
                              const options &settings = {}) const {
    std::vector<double> values(detail::row_count(rows));
    predict_into(values.data(), nullptr, values.size(), rows, target, settings);
    return values;
  }
  prediction predict_with_errors(const data &rows, const std::string &target = {},
                                 const options &settings = {}) const {
    const std::size_t len = detail::row_count(rows);
    prediction made{std::vector<double>(len), std::vector<double>(len)};
    predict_into(made.values.data(), made.se.data(), len, rows, target, settings);
    return made;
  }
  /// Writes to the caller's buffers of `len` numbers. `se` may be null.
  void predict_into(double *values, double *se, std::size_t len, const data &rows,
                    const std::string &target = {}, const options &settings = {}) const {
    detail::call(settings).check(mills_fit_predict, get(), detail::handle(rows).get(),
                                 detail::or_null(target), values, se, len);
  }

  /// A kind that has one for each parameter comes one row after another.
  std::vector<double> residuals(const data &rows, residual kind = residual::response,
                                const options &settings = {}) const {
    std::vector<double> values(detail::row_count(rows) * (kind >= residual::score ? size() : 1));
    detail::call(settings).check(mills_fit_residuals, get(), detail::handle(rows).get(),
                                 static_cast<mills_residual>(kind), values.data(), values.size());
    return values;
  }
  /// One row after another.
  std::vector<double> scores(const data &rows, const options &settings = {}) const {
    std::vector<double> values(detail::row_count(rows) * size());
    detail::call(settings).check(mills_fit_scores, get(), detail::handle(rows).get(), values.data(),
                                 values.size());
    return values;
  }

  table margins(const data &rows, const mills::margins &request = {},
                const options &settings = {}) const {
    return on(rows, settings, mills_fit_margins, detail::or_null(request.target),
              detail::handle(request).get());
  }
  table diagnostics(const data &rows, const options &settings = {}) const {
    return on(rows, settings, mills_fit_diagnostics);
  }
  table concordance(const data &rows, const options &settings = {}) const {
    return on(rows, settings, mills_fit_concordance);
  }
  table ph_test(const data &rows, transform along = transform::km,
                const options &settings = {}) const {
    return on(rows, settings, mills_fit_ph_test, static_cast<mills_transform>(along));
  }
  std::string schoenfeld_svg(const data &rows, std::size_t parameter,
                             transform along = transform::km, const options &settings = {}) const {
    return detail::text(detail::call(settings).make<mills_bytes>(
        mills_fit_schoenfeld_svg, get(), detail::handle(rows).get(), parameter,
        static_cast<mills_transform>(along)));
  }

  /// `rows` are those of a Cox fit. After `aft` they may be empty.
  table curves(const data &rows, const data &profiles, const options &settings = {}) const {
    return on(rows, settings, mills_fit_curves, detail::handle(profiles).get());
  }
  table quantiles(const data &rows, const data &profiles, double probability = 0.5,
                  const options &settings = {}) const {
    return on(rows, settings, mills_fit_quantiles, detail::handle(profiles).get(), probability);
  }
  table baseline(const data &rows, const vector_view &reference = {},
                 const options &settings = {}) const {
    return on(rows, settings, mills_fit_baseline, reference.get());
  }
  table baseline_parameters(const data &rows, const vector_view &reference,
                            const options &settings) const {
    return on(rows, settings, mills_fit_baseline_parameters, reference.get());
  }

  std::string save() const {
    return detail::text(detail::make<mills_bytes>(mills_fit_save, get()));
  }
  static fit load(std::string_view bytes) {
    return fit(detail::make<mills_fit>(mills_fit_load, bytes.data(), bytes.size()));
  }

  friend std::ostream &operator<<(std::ostream &out, const fit &own) {
    return out << own.summary();
  }

private:
  template <class Function, class... Arguments>
  table on(const data &rows, const options &settings, Function function,
           Arguments... arguments) const {
    return table(detail::call(settings).make<mills_table>(
        function, get(), detail::handle(rows).get(), arguments...));
  }
};

/// Fits side by side, as in `regression_table({first, second}, {"OLS", "Tobit"})`.
inline std::string regression_table(const std::vector<std::reference_wrapper<const fit>> &fits,
                                    const std::vector<std::string> &titles = {},
                                    format markup = format::text) {
  return detail::text(detail::make<mills_bytes>(
      mills_regression_table, detail::handles(fits, titles).data(), fits.size(),
      detail::strings(titles).get(), static_cast<mills_format>(markup)));
}

} // namespace mills

#endif
