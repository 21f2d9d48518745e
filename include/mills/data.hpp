// What a call after a fit is given: rows, and a request for marginal effects.
#ifndef MILLS_DATA_HPP
#define MILLS_DATA_HPP

#include <algorithm>
#include <map>

#include "views.hpp"

namespace mills {

/// Rows, old or new, by their role. Each member is documented at its `mills_data_set_` function.
struct data {
  vector_view y{};
  matrix_view x{};
  sparse_view sparse_x{};
  matrix_view endogenous{}, instruments{};
  vector_view selected{}, treated{};
  matrix_view z{};
  vector_view lower{}, upper{};
  vector_view time{}, event{}, entry{}, strata{};
  vector_view offset{}, weights{}, clusters{}, clusters2{};
};

enum class effect : mills_effect {
  derivative = MILLS_EFFECT_DERIVATIVE,
  elasticity = MILLS_EFFECT_ELASTICITY,
  of_log = MILLS_EFFECT_OF_LOG,
  by_log = MILLS_EFFECT_BY_LOG,
  level = MILLS_EFFECT_LEVEL,
};

/// Which marginal effects to compute. The default is the average derivative by each column.
struct margins {
  /// column = scale * base^exponent.
  struct power {
    std::string column, base;
    double exponent = 2, scale = 1;
  };
  /// column = scale * the product of the bases, each raised to its exponent if there are any.
  struct product {
    std::string column;
    std::vector<std::string> bases;
    std::vector<double> exponents{};
    double scale = 1;
  };
  /// The variable's effect is the change in the target between two of its values.
  struct change {
    std::string variable;
    double from = 0, to = 1;
  };
  /// The dummies of one factor, which switch together.
  struct factor {
    std::vector<std::string> dummies;
  };

  /// Empty for the fit's default.
  std::string target{};
  mills::effect effect = mills::effect::derivative;
  bool at_means = false;
  /// Variables that are held at a value.
  std::map<std::string, double> at{};
  std::vector<change> changes{};
  std::vector<factor> factors{};
  std::vector<power> powers{};
  std::vector<product> products{};
};

namespace detail {

inline owned<mills_data> handle(const data &rows) {
  require(!(rows.y && rows.time), "the data have both `y` and `time`");
  require(!(rows.selected && rows.treated), "the data have both `selected` and `treated`");
  owned<mills_data> made(mills_data_new());
  const auto set = [&](auto setter, const auto &...views) {
    if ((views || ...)) {
      accept(setter(made.get(), views.get()...), "data");
    }
  };
  set(mills_data_set_y, rows.y);
  set(mills_data_set_x, rows.x);
  set(mills_data_set_sparse_x, rows.sparse_x);
  set(mills_data_set_endogenous, rows.endogenous);
  set(mills_data_set_instruments, rows.instruments);
  set(mills_data_set_selected, rows.selected);
  set(mills_data_set_treated, rows.treated);
  set(mills_data_set_z, rows.z);
  set(mills_data_set_limits, rows.lower, rows.upper);
  set(mills_data_set_time, rows.time);
  set(mills_data_set_event, rows.event);
  set(mills_data_set_entry, rows.entry);
  set(mills_data_set_strata, rows.strata);
  set(mills_data_set_offset, rows.offset);
  set(mills_data_set_weights, rows.weights);
  set(mills_data_set_clusters, rows.clusters, rows.clusters2);
  return made;
}

/// The number of rows, by the first role that tells.
inline std::size_t row_count(const data &rows) {
  return rows.x          ? rows.x.rows()
         : rows.sparse_x ? rows.sparse_x.rows()
         : rows.z        ? rows.z.rows()
                         : std::max({rows.y.size(), rows.time.size(), rows.lower.size()});
}

inline owned<mills_margins> handle(const margins &request) {
  owned<mills_margins> made(mills_margins_new());
  mills_margins *own = made.get();
  accept(mills_margins_set_effect(own, static_cast<mills_effect>(request.effect)), "effect");
  accept(mills_margins_set_at_means(own, request.at_means), "at_means");
  for (const auto &[variable, value] : request.at) {
    accept(mills_margins_set_value(own, variable.c_str(), value), "at");
  }
  for (const auto &[variable, from, to] : request.changes) {
    accept(mills_margins_add_change(own, variable.c_str(), from, to), "changes");
  }
  for (const auto &[dummies] : request.factors) {
    accept(mills_margins_add_factor(own, strings(dummies).get(), dummies.size()), "factors");
  }
  for (const auto &[column, base, exponent, scale] : request.powers) {
    accept(mills_margins_add_power(own, column.c_str(), base.c_str(), exponent, scale), "powers");
  }
  for (const auto &[column, bases, exponents, scale] : request.products) {
    require(exponents.empty() || exponents.size() == bases.size(),
            "a product needs an exponent for each base, or none");
    accept(mills_margins_add_product(own, column.c_str(), strings(bases).get(),
                                     exponents.empty() ? nullptr : exponents.data(), bases.size(),
                                     scale),
           "products");
  }
  return made;
}

} // namespace detail
} // namespace mills

#endif
