// Settings for a call.
#ifndef MILLS_OPTIONS_HPP
#define MILLS_OPTIONS_HPP

#include <cmath>
#include <cstdint>
#include <exception>
#include <functional>

#include "views.hpp"

namespace mills {

enum class vcov : mills_vcov {
  oim = MILLS_VCOV_OIM,
  opg = MILLS_VCOV_OPG,
  robust = MILLS_VCOV_ROBUST,
  cluster = MILLS_VCOV_CLUSTER,
  hac = MILLS_VCOV_HAC,
  eim = MILLS_VCOV_EIM,
};

enum class weight_kind : mills_weights {
  frequency = MILLS_WEIGHTS_FREQUENCY,
  analytic = MILLS_WEIGHTS_ANALYTIC,
  probability = MILLS_WEIGHTS_PROBABILITY,
};

enum class ties : mills_ties { efron = MILLS_TIES_EFRON, breslow = MILLS_TIES_BRESLOW };

enum class band : mills_band {
  loglog = MILLS_BAND_LOGLOG,
  log = MILLS_BAND_LOG,
  plain = MILLS_BAND_PLAIN,
};

enum class baseline : mills_baseline {
  steps = MILLS_BASELINE_STEPS,
  constant = MILLS_BASELINE_CONSTANT,
  weibull = MILLS_BASELINE_WEIBULL,
  gompertz = MILLS_BASELINE_GOMPERTZ,
};

enum class measure : mills_measure {
  deviance = MILLS_MEASURE_DEVIANCE,
  squared_error = MILLS_MEASURE_SQUARED_ERROR,
  misclassification = MILLS_MEASURE_MISCLASSIFICATION,
  auc = MILLS_MEASURE_AUC,
  concordance = MILLS_MEASURE_CONCORDANCE,
};

/// What a progress callback is told: `stage`, `passes`, `fraction` and `loglik`.
using progress = mills_progress;

/// Weights always come with their meaning.
struct weights {
  weights() = default;
  weights(vector_view given, weight_kind meaning) : values(std::move(given)), kind(meaning) {}

  vector_view values;
  weight_kind kind{};
};

struct range {
  double lower = NAN, upper = NAN;
};

/// A count of 0 is no cross-validation.
struct random_folds {
  std::size_t count = 0;
  std::uint64_t seed = 0;
};

/// One process's place among those that share a fit.
struct processes {
  std::size_t rank = 0, ranks = 1;
  /// Replaces `len` numbers by their sums over all the processes, or throws.
  std::function<void(double *values, std::size_t len)> all_reduce{};
};

/// Each member is documented at its `mills_options_set_` function. One that is left empty has its
/// default. An exception that a callback throws ends the call, and reaches its caller.
struct options {
  std::optional<std::size_t> threads{};
  std::optional<double> tolerance{};
  std::optional<std::size_t> max_iterations{};
  vector_view start{};
  std::optional<bool> intercept{};
  mills::weights weights{};
  vector_view offset{};

  std::optional<mills::vcov> vcov{};
  vector_view clusters{}, clusters2{};
  std::optional<std::size_t> lags{};
  std::optional<bool> small_sample{};
  std::optional<double> level{};

  std::optional<double> base{};
  mills::range range{};
  std::optional<std::size_t> break_row{};

  vector_view entry{}, strata{};
  std::optional<mills::ties> ties{};
  vector_view horizons{};
  std::optional<mills::band> band{};
  std::optional<mills::baseline> baseline{};

  vector_view lambdas{};
  std::optional<std::size_t> lambda_count{};
  std::optional<double> lambda_ratio{};
  vector_view penalty_factors{}, lower_bounds{}, upper_bounds{};
  std::optional<bool> standardise{};
  vector_view folds{};
  mills::random_folds random_folds{};
  std::optional<mills::measure> measure{};

  /// Returns false to cancel.
  std::function<bool(const mills::progress &)> progress{};
  mills::processes processes{};
};

namespace detail {

/// One call with options. It carries a callback's exception around the library's frames.
class call {
public:
  explicit call(const options &given) : given_(given), handle_(mills_options_new()) {
    set_estimation();
    set_survival();
    set_penalty();
    if (given.progress) {
      accept(mills_options_set_progress(handle_.get(), report, this), "progress");
    }
    if (const auto &own = given.processes; own.all_reduce || own.ranks != 1) {
      accept(mills_options_set_processes(handle_.get(), own.rank, own.ranks, reduce, this),
             "processes");
    }
  }

  call(const call &) = delete;
  call &operator=(const call &) = delete;

  /// As `detail::make`, for a function that takes options after `arguments`.
  template <class Handle, class Function, class... Arguments>
  owned<Handle> make(Function function, Arguments... arguments) {
    return finish([&] { return detail::make<Handle>(function, arguments..., handle_.get()); });
  }

  /// Likewise `detail::check`.
  template <class Function, class... Arguments>
  void check(Function function, Arguments... arguments) {
    finish([&] { detail::check(function, arguments..., handle_.get()); });
  }

  /// Runs the body of a callback, and gives its status for C.
  template <class Body> int32_t guard(Body body) noexcept {
    try {
      return body() ? 0 : 1;
    } catch (...) {
      thrown_ = thrown_ ? thrown_ : std::current_exception();
      return 1;
    }
  }

private:
  template <class Body> auto finish(Body body) -> decltype(body()) {
    try {
      return body();
    } catch (const error &) {
      if (thrown_) {
        std::rethrow_exception(thrown_);
      }
      throw;
    }
  }

  static int32_t report(void *user, const mills_progress *state) noexcept {
    call &self = *static_cast<call *>(user);
    return self.guard([&] { return self.given_.progress(*state); });
  }

  static int32_t reduce(void *user, double *values, std::size_t len) noexcept {
    call &self = *static_cast<call *>(user);
    return self.guard([&] { return self.given_.processes.all_reduce(values, len), true; });
  }

  template <class Wanted, class Value>
  void set(mills_status (*setter)(mills_options *, Wanted), const std::optional<Value> &value,
           const char *name) {
    if (value) {
      accept(setter(handle_.get(), static_cast<Wanted>(*value)), name);
    }
  }

  template <class Setter> void set(Setter setter, const vector_view &value, const char *name) {
    accept(setter(handle_.get(), value.get()), name);
  }

  void set_estimation() {
    set(mills_options_set_threads, given_.threads, "threads");
    set(mills_options_set_tolerance, given_.tolerance, "tolerance");
    set(mills_options_set_max_iterations, given_.max_iterations, "max_iterations");
    set(mills_options_set_start, given_.start, "start");
    set(mills_options_set_intercept, given_.intercept, "intercept");
    set(mills_options_set_offset, given_.offset, "offset");
    set(mills_options_set_vcov, given_.vcov, "vcov");
    set(mills_options_set_clusters, given_.clusters, "clusters");
    set(mills_options_set_clusters2, given_.clusters2, "clusters2");
    set(mills_options_set_lags, given_.lags, "lags");
    set(mills_options_set_small_sample, given_.small_sample, "small_sample");
    set(mills_options_set_level, given_.level, "level");
    set(mills_options_set_base, given_.base, "base");
    set(mills_options_set_break, given_.break_row, "break_row");
    if (const auto &own = given_.weights; own.values) {
      const auto kind = static_cast<mills_weights>(own.kind);
      accept(mills_options_set_weights(handle_.get(), own.values.get(), kind), "weights");
    }
    if (const auto &own = given_.range; !std::isnan(own.lower) || !std::isnan(own.upper)) {
      accept(mills_options_set_range(handle_.get(), own.lower, own.upper), "range");
    }
  }

  void set_survival() {
    set(mills_options_set_entry, given_.entry, "entry");
    set(mills_options_set_strata, given_.strata, "strata");
    set(mills_options_set_ties, given_.ties, "ties");
    set(mills_options_set_horizons, given_.horizons, "horizons");
    set(mills_options_set_band, given_.band, "band");
    set(mills_options_set_baseline, given_.baseline, "baseline");
  }

  void set_penalty() {
    set(mills_options_set_lambdas, given_.lambdas, "lambdas");
    set(mills_options_set_lambda_count, given_.lambda_count, "lambda_count");
    set(mills_options_set_lambda_ratio, given_.lambda_ratio, "lambda_ratio");
    set(mills_options_set_penalty_factors, given_.penalty_factors, "penalty_factors");
    set(mills_options_set_standardise, given_.standardise, "standardise");
    set(mills_options_set_folds, given_.folds, "folds");
    set(mills_options_set_measure, given_.measure, "measure");
    const mills_vector *lower = given_.lower_bounds.get(), *upper = given_.upper_bounds.get();
    accept(mills_options_set_bounds(handle_.get(), lower, upper), "bounds");
    if (const auto &own = given_.random_folds; own.count > 0) {
      accept(mills_options_set_random_folds(handle_.get(), own.count, own.seed), "random_folds");
    }
  }

  const options &given_;
  owned<mills_options> handle_;
  std::exception_ptr thrown_;
};

} // namespace detail
} // namespace mills

#endif
