// ROC curves.
#ifndef MILLS_ROC_HPP
#define MILLS_ROC_HPP

#include "options.hpp"
#include "table.hpp"

namespace mills {

/// Each method is documented at its `mills_roc_` function. Threads may share a curve.
class roc : public detail::owner<mills_roc> {
public:
  using owner::owner;

  double auc() const noexcept { return mills_roc_auc(get()); }
  double auc_se() const noexcept { return mills_roc_auc_se(get()); }
  mills::table statistics() const { return detail::table_of(mills_roc_statistics, get()); }
  mills::table table() const { return detail::table_of(mills_roc_table, get()); }
  mills::table confusion(double threshold) const {
    return detail::table_of(mills_roc_confusion, get(), threshold);
  }
  mills::table youden() const { return detail::table_of(mills_roc_youden, get()); }
  mills::table cheapest(double false_positive, double false_negative) const {
    return detail::table_of(mills_roc_cheapest, get(), false_positive, false_negative);
  }

  friend std::ostream &operator<<(std::ostream &out, const roc &own) {
    return out << own.statistics();
  }
};

inline roc roc_curve(const vector_view &y, const vector_view &score, const options &settings = {}) {
  return roc(detail::call(settings).make<mills_roc>(mills_roc_curve, y.get(), score.get()));
}

inline table roc_test(const vector_view &y, const vector_view &first, const vector_view &second,
                      const options &settings = {}) {
  return table(
      detail::call(settings).make<mills_table>(mills_roc_test, y.get(), first.get(), second.get()));
}

/// Curves in one picture, as in `roc_svg({first, second}, {"Lasso", "Logit"})`.
inline std::string roc_svg(const std::vector<std::reference_wrapper<const roc>> &curves,
                           const std::vector<std::string> &labels = {}) {
  return detail::text(detail::make<mills_bytes>(mills_roc_svg,
                                                detail::handles(curves, labels).data(),
                                                curves.size(), detail::strings(labels).get()));
}

} // namespace mills

#endif
