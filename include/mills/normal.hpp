// The normal distribution. Each function is documented at its C function.
#ifndef MILLS_NORMAL_HPP
#define MILLS_NORMAL_HPP

#include <algorithm>

#include "options.hpp"

namespace mills {
namespace detail {

template <class Function>
std::vector<double> each(Function function, const vector_view &x, const options &settings) {
  std::vector<double> out(x.size());
  const auto [first, len, stride] = x ? *x.get() : mills_vector{};
  for (std::size_t i = 0; stride != 1 && i < len; i++) {
    out[i] = first[static_cast<std::ptrdiff_t>(i) * stride];
  }
  call(settings).check(function, stride == 1 ? first : out.data(), len, out.data());
  return out;
}

/// Each argument has one element, or as many as the longest.
template <class Function, class... Views>
std::vector<double> each_set(Function function, const options &settings, const Views &...views) {
  std::vector<double> out(((views.size() == 0) || ...) ? 0 : std::max({views.size()...}));
  call(settings).check(function, views.get()..., out.size(), out.data());
  return out;
}

} // namespace detail

inline double normal_pdf(double x) noexcept { return mills_normal_pdf(x); }
inline std::vector<double> normal_pdf(const vector_view &x, const options &settings = {}) {
  return detail::each(mills_normal_pdf_array, x, settings);
}

inline double normal_cdf(double x) noexcept { return mills_normal_cdf(x); }
inline std::vector<double> normal_cdf(const vector_view &x, const options &settings = {}) {
  return detail::each(mills_normal_cdf_array, x, settings);
}

inline double normal_tail(double x) noexcept { return mills_normal_tail(x); }
inline std::vector<double> normal_tail(const vector_view &x, const options &settings = {}) {
  return detail::each(mills_normal_tail_array, x, settings);
}

inline double normal_logcdf(double x) noexcept { return mills_normal_logcdf(x); }
inline std::vector<double> normal_logcdf(const vector_view &x, const options &settings = {}) {
  return detail::each(mills_normal_logcdf_array, x, settings);
}

inline double normal_quantile(double p) noexcept { return mills_normal_quantile(p); }
inline std::vector<double> normal_quantile(const vector_view &p, const options &settings = {}) {
  return detail::each(mills_normal_quantile_array, p, settings);
}

inline double inverse_mills(double x) noexcept { return mills_inverse_mills(x); }
inline std::vector<double> inverse_mills(const vector_view &x, const options &settings = {}) {
  return detail::each(mills_inverse_mills_array, x, settings);
}

inline double inverse_mills_upper(double x) noexcept { return mills_inverse_mills_upper(x); }
inline std::vector<double> inverse_mills_upper(const vector_view &x, const options &settings = {}) {
  return detail::each(mills_inverse_mills_upper_array, x, settings);
}

inline double truncated_mean(double mu, double sigma, double lower, double upper) noexcept {
  return mills_truncated_mean(mu, sigma, lower, upper);
}
inline std::vector<double> truncated_mean(const vector_view &mu, const vector_view &sigma,
                                          const vector_view &lower, const vector_view &upper,
                                          const options &settings = {}) {
  return detail::each_set(mills_truncated_mean_array, settings, mu, sigma, lower, upper);
}

inline double truncated_variance(double mu, double sigma, double lower, double upper) noexcept {
  return mills_truncated_variance(mu, sigma, lower, upper);
}
inline std::vector<double> truncated_variance(const vector_view &mu, const vector_view &sigma,
                                              const vector_view &lower, const vector_view &upper,
                                              const options &settings = {}) {
  return detail::each_set(mills_truncated_variance_array, settings, mu, sigma, lower, upper);
}

inline double censored_mean(double mu, double sigma, double lower, double upper) noexcept {
  return mills_censored_mean(mu, sigma, lower, upper);
}
inline std::vector<double> censored_mean(const vector_view &mu, const vector_view &sigma,
                                         const vector_view &lower, const vector_view &upper,
                                         const options &settings = {}) {
  return detail::each_set(mills_censored_mean_array, settings, mu, sigma, lower, upper);
}

inline double incidental_mean(double mu_y, double sigma_y, double mu_x, double sigma_x, double rho,
                              double a) noexcept {
  return mills_incidental_mean(mu_y, sigma_y, mu_x, sigma_x, rho, a);
}
inline std::vector<double> incidental_mean(const vector_view &mu_y, const vector_view &sigma_y,
                                           const vector_view &mu_x, const vector_view &sigma_x,
                                           const vector_view &rho, const vector_view &a,
                                           const options &settings = {}) {
  return detail::each_set(mills_incidental_mean_array, settings, mu_y, sigma_y, mu_x, sigma_x, rho,
                          a);
}

inline double bivariate_cdf(double a, double b, double rho) noexcept {
  return mills_bivariate_cdf(a, b, rho);
}
inline double bivariate_logcdf(double a, double b, double rho) noexcept {
  return mills_bivariate_logcdf(a, b, rho);
}

} // namespace mills

#endif
