// The estimators. Each is documented at its C function.
#ifndef MILLS_ESTIMATORS_HPP
#define MILLS_ESTIMATORS_HPP

#include <limits>

#include "fit.hpp"

namespace mills {

/// As a limit, or with a minus sign, it means no limit.
inline constexpr double infinity = std::numeric_limits<double>::infinity();

enum class method : mills_method {
  ml = MILLS_METHOD_ML,
  twostep = MILLS_METHOD_TWOSTEP,
  iv = MILLS_METHOD_IV,
};

enum class distribution : mills_distribution {
  weibull = MILLS_DISTRIBUTION_WEIBULL,
  exponential = MILLS_DISTRIBUTION_EXPONENTIAL,
  lognormal = MILLS_DISTRIBUTION_LOGNORMAL,
  loglogistic = MILLS_DISTRIBUTION_LOGLOGISTIC,
};

/// A caller's own likelihood, for `mle`.
struct likelihood {
  std::size_t rows;
  /// Writes each row's log-likelihood at `theta`, or NaN if that is out of range.
  std::function<void(const double *theta, double *loglik)> loglik;
  /// Writes each row's derivatives, one row after another. Without it, mills takes differences.
  std::function<void(const double *theta, double *scores)> scores{};
  std::vector<std::string> names{};
};

namespace detail {

template <class Function, class... Arguments>
fit estimate(const options &settings, Function function, Arguments... arguments) {
  return fit(call(settings).make<mills_fit>(function, arguments...));
}

template <class Function, class... Arguments>
table tabulate(const options &settings, Function function, Arguments... arguments) {
  return table(call(settings).make<mills_table>(function, arguments...));
}

} // namespace detail

inline fit ols(const vector_view &y, const matrix_view &x, const options &settings = {}) {
  return detail::estimate(settings, mills_ols, y.get(), x.get());
}

inline fit logit(const vector_view &y, const matrix_view &x, const options &settings = {}) {
  return detail::estimate(settings, mills_logit, y.get(), x.get());
}

inline fit probit(const vector_view &y, const matrix_view &x, const options &settings = {}) {
  return detail::estimate(settings, mills_probit, y.get(), x.get());
}

inline fit firth(const vector_view &y, const matrix_view &x, const options &settings = {}) {
  return detail::estimate(settings, mills_firth, y.get(), x.get());
}

inline fit mlogit(const vector_view &y, const matrix_view &x, const options &settings = {}) {
  return detail::estimate(settings, mills_mlogit, y.get(), x.get());
}

inline fit ologit(const vector_view &y, const matrix_view &x, const options &settings = {}) {
  return detail::estimate(settings, mills_ologit, y.get(), x.get());
}

inline fit oprobit(const vector_view &y, const matrix_view &x, const options &settings = {}) {
  return detail::estimate(settings, mills_oprobit, y.get(), x.get());
}

inline fit poisson(const vector_view &y, const matrix_view &x, const options &settings = {}) {
  return detail::estimate(settings, mills_poisson, y.get(), x.get());
}

inline fit iv(const vector_view &y, const matrix_view &x, const matrix_view &endogenous,
              const matrix_view &instruments, const options &settings = {}) {
  return detail::estimate(settings, mills_iv, y.get(), x.get(), endogenous.get(),
                          instruments.get());
}

inline fit normal_fit(const vector_view &y, const options &settings = {}) {
  return detail::estimate(settings, mills_normal_fit, y.get());
}

inline fit tobit(const vector_view &y, const matrix_view &x, double lower, double upper = infinity,
                 const options &settings = {}) {
  return detail::estimate(settings, mills_tobit, y.get(), x.get(), lower, upper);
}

inline fit tobit_varying(const vector_view &y, const matrix_view &x, const vector_view &lower,
                         const vector_view &upper = {}, const options &settings = {}) {
  return detail::estimate(settings, mills_tobit_varying, y.get(), x.get(), lower.get(),
                          upper.get());
}

inline fit truncreg(const vector_view &y, const matrix_view &x, double lower,
                    double upper = infinity, const options &settings = {}) {
  return detail::estimate(settings, mills_truncreg, y.get(), x.get(), lower, upper);
}

inline fit truncreg_varying(const vector_view &y, const matrix_view &x, const vector_view &lower,
                            const vector_view &upper = {}, const options &settings = {}) {
  return detail::estimate(settings, mills_truncreg_varying, y.get(), x.get(), lower.get(),
                          upper.get());
}

inline fit intreg(const vector_view &lower, const vector_view &upper, const matrix_view &x,
                  const options &settings = {}) {
  return detail::estimate(settings, mills_intreg, lower.get(), upper.get(), x.get());
}

inline fit heckman(const vector_view &y, const matrix_view &x, const vector_view &selected,
                   const matrix_view &z, method by = method::ml, const options &settings = {}) {
  return detail::estimate(settings, mills_heckman, y.get(), x.get(), selected.get(), z.get(),
                          static_cast<mills_method>(by));
}

inline table heckman_profile(const vector_view &y, const matrix_view &x,
                             const vector_view &selected, const matrix_view &z,
                             const vector_view &rho = {}, const options &settings = {}) {
  return detail::tabulate(settings, mills_heckman_profile, y.get(), x.get(), selected.get(),
                          z.get(), rho.get());
}

inline fit heckprobit(const vector_view &y, const matrix_view &x, const vector_view &selected,
                      const matrix_view &z, const options &settings = {}) {
  return detail::estimate(settings, mills_heckprobit, y.get(), x.get(), selected.get(), z.get());
}

inline table heckprobit_profile(const vector_view &y, const matrix_view &x,
                                const vector_view &selected, const matrix_view &z,
                                const vector_view &rho = {}, const options &settings = {}) {
  return detail::tabulate(settings, mills_heckprobit_profile, y.get(), x.get(), selected.get(),
                          z.get(), rho.get());
}

inline fit treatment(const vector_view &y, const matrix_view &x, const vector_view &treated,
                     const matrix_view &z, method by = method::ml, const options &settings = {}) {
  return detail::estimate(settings, mills_treatment, y.get(), x.get(), treated.get(), z.get(),
                          static_cast<mills_method>(by));
}

inline table treatment_profile(const vector_view &y, const matrix_view &x,
                               const vector_view &treated, const matrix_view &z,
                               const vector_view &rho = {}, const options &settings = {}) {
  return detail::tabulate(settings, mills_treatment_profile, y.get(), x.get(), treated.get(),
                          z.get(), rho.get());
}

inline fit switching(const vector_view &y, const matrix_view &x, const vector_view &treated,
                     const matrix_view &z, method by = method::ml, const options &settings = {}) {
  return detail::estimate(settings, mills_switching, y.get(), x.get(), treated.get(), z.get(),
                          static_cast<mills_method>(by));
}

inline table switching_profile(const vector_view &y, const matrix_view &x,
                               const vector_view &treated, const matrix_view &z,
                               const vector_view &rho = {}, const options &settings = {}) {
  return detail::tabulate(settings, mills_switching_profile, y.get(), x.get(), treated.get(),
                          z.get(), rho.get());
}

inline fit cox(const vector_view &time, const vector_view &event, const matrix_view &x,
               const options &settings = {}) {
  return detail::estimate(settings, mills_cox, time.get(), event.get(), x.get());
}

inline fit aft(const vector_view &time, const vector_view &event, const matrix_view &x,
               distribution law = distribution::weibull, const options &settings = {}) {
  return detail::estimate(settings, mills_aft, time.get(), event.get(), x.get(),
                          static_cast<mills_distribution>(law));
}

inline table kaplan_meier(const vector_view &time, const vector_view &event,
                          const vector_view &groups = {}, const options &settings = {}) {
  return detail::tabulate(settings, mills_kaplan_meier, time.get(), event.get(), groups.get());
}

inline table kaplan_meier_quantiles(const vector_view &time, const vector_view &event,
                                    const vector_view &groups = {}, double probability = 0.5,
                                    const options &settings = {}) {
  return detail::tabulate(settings, mills_kaplan_meier_quantiles, time.get(), event.get(),
                          groups.get(), probability);
}

inline table logrank(const vector_view &time, const vector_view &event, const vector_view &groups,
                     const options &settings = {}) {
  return detail::tabulate(settings, mills_logrank, time.get(), event.get(), groups.get());
}

inline fit mle(const likelihood &model, const vector_view &start, const options &settings = {}) {
  detail::require(model.names.empty() || model.names.size() == start.size(),
                  "there must be one name for each start value, or none");
  struct context {
    const likelihood &model;
    detail::call call;
  } shared{model, detail::call(settings)};
  const auto evaluate = [](void *user, const double *theta, std::size_t, double *loglik,
                           double *scores, std::size_t) noexcept {
    context &own = *static_cast<context *>(user);
    return own.call.guard([&] {
      own.model.loglik(theta, loglik);
      if (scores) {
        own.model.scores(theta, scores);
      }
      return true;
    });
  };
  const detail::strings names(model.names);
  const mills_likelihood view{evaluate, &shared, model.rows, model.scores != nullptr, names.get()};
  return fit(shared.call.make<mills_fit>(mills_mle, &view, start.get()));
}

} // namespace mills

#endif
