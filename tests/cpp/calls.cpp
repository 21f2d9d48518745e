// Each wrapper reaches its C function with its arguments in order. Failures are exceptions.
#include <array>
#include <random>

#include "check.hpp"

namespace {

static_assert(!std::is_copy_constructible_v<mills::fit> &&
              !std::is_copy_assignable_v<mills::table>);
static_assert(std::is_nothrow_move_constructible_v<mills::path>);

mills::data rows_of(const std::vector<double> &y) {
  mills::data rows;
  rows.y = y;
  rows.x = dose;
  return rows;
}

void a_fit_and_what_follows() {
  mills::fit first = mills::tobit(censored, mills::named(dose, {"dose"}), 0);
  const mills::fit fit = std::move(first);
  CHECK(near(fit.coef()[1], tobit_slope) && near(fit.se()[1], tobit_error));
  CHECK(near(std::sqrt(fit.vcov()[4]), tobit_error) && near(fit.gradient()[1], 0));
  CHECK(fit.model() == "tobit" && fit.nobs() == 8 && fit.converged() && std::isinf(fit.df()));
  CHECK(fit.statistics()("loglik", "value") == fit.loglik() && fit.statistic("uncensored") == 5);
  CHECK(holds(printed(fit), "3 left-censored") && holds(printed(fit.coefficients()), "dose"));
  CHECK(fit.at_level(0.5).level() == 0.5 && fit.maxima().rows() == 1 && fit.effects().rows() == 0);
  CHECK(near(fit.ratios()("dose", "estimate"), std::exp(fit.coef()[1])));
  CHECK(std::isnan(fit.coefficients()("sigma", "p")));
  CHECK(throws(mills::status::argument, "no `dosage`", [&] { fit.coefficients()("dosage", "p"); }));

  const mills::data rows = rows_of(censored);
  const auto latent = fit.predict_with_errors(rows, "latent_mean");
  CHECK(near(latent.values[0], fit.coef()[0] + tobit_slope) && latent.se[0] > latent.se[4]);
  CHECK(near(fit.residuals(rows)[2], 1 - fit.predict(rows)[2]) && fit.scores(rows).size() == 24);
  mills::margins request;
  request.target = fit.targets().at(2);
  request.changes = {{"dose", 1, 3}};
  CHECK(near(fit.margins(rows, request)("dose", "estimate"), 2 * fit.coef()[1]));

  mills::options positive;
  positive.range = {0, mills::infinity};
  CHECK(near(fit.predict(rows, "probability_in_range", positive)[0],
             fit.predict(rows, "probability_uncensored")[0]));

  const double slope[1][3] = {{0, 1, 0}};
  CHECK(near(fit.combine(slope)(0, "se"), tobit_error));
  CHECK(fit.wald_test(slope, {tobit_slope})("wald", "p") > 0.9999);
  const mills::fit null = mills::tobit(censored, mills_matrix{nullptr, 8, 0, 0, 0, nullptr}, 0);
  CHECK(near(fit.lr_test(null)("lr", "statistic"), fit.tests()("slopes", "statistic")));
  CHECK(holds(mills::regression_table({fit, null}, {"A&B", "C"}, mills::format::latex), "A\\&B"));
  CHECK(mills::fit::load(fit.save()).vcov() == fit.vcov());
}

void declarations_for_margins() {
  // y = x + x² + 3ax + 5a + 7b, where a and b are the dummies of one factor.
  std::vector<std::array<double, 5>> records;
  std::vector<double> y;
  for (int i = 0; i < 12; i++) {
    const double x = i, a = i % 3 == 1, b = i % 3 == 2;
    records.push_back({x, x * x, a, b, a * x});
    y.push_back(x + x * x + 3 * a * x + 5 * a + 7 * b);
  }
  mills::data rows;
  const auto x = mills::named(records, {"x", "xx", "a", "b", "ax"});
  rows.x = x;
  mills::margins request;
  request.powers = {{"xx", "x"}};
  request.products = {{"ax", {"a", "x"}}};
  request.factors = {{{"a", "b"}}};
  request.at = {{"x", 2}};
  const mills::table effects = mills::ols(y, x).margins(rows, request);
  CHECK(effects.row_names() == std::vector<std::string>{"x", "a", "b"});
  CHECK(near(effects(0, 0), 6) && near(effects(1, 0), 11) && near(effects(2, 0), 7));
}

void single_equations() {
  const std::vector<double> zeros(8), open{NAN, NAN, 1, NAN, 3, 2, 5, 4};
  mills::options expected;
  expected.vcov = mills::vcov::eim;
  CHECK(near(mills::probit(binary, dose, expected).se()[1], 0.244110));
  CHECK(near(mills::oprobit(binary, dose).se()[0], 0.255064));
  CHECK(near(mills::logit(binary, dose).coef()[1], 0.594084));
  CHECK(near(mills::ologit(binary, dose).coef()[0], 0.594084));
  CHECK(mills::mlogit(binary, dose).classes() == std::vector<double>{0, 1});
  CHECK(mills::firth(binary, dose).model() == "firth");
  CHECK(near(mills::poisson(dose, binary).coef()[0], std::log(13.0 / 4)));
  CHECK(near(mills::tobit_varying(censored, dose, zeros).coef()[1], tobit_slope));
  CHECK(near(mills::intreg(open, censored, dose).coef()[1], tobit_slope));
  const mills::fit truncated = mills::truncreg(censored, dose, 0);
  CHECK(truncated.notes().at(0).code == MILLS_NOTE_TRUNCATED);
  CHECK(near(mills::truncreg_varying(censored, dose, zeros).loglik(), truncated.loglik()));
  // Wald's estimator: the difference in y over the difference in the dose.
  const mills_matrix none{nullptr, 8, 0, 0, 0, nullptr};
  CHECK(near(mills::iv(censored, none, dose, binary).coef()[1], (13.0 - 2) / (23 - 13)));
  CHECK(throws(mills::status::not_identified, "leave endogenous columns out",
               [] { mills::iv(censored, dose, dose, binary); }));
  const mills::fit line = mills::ols(censored, dose);
  CHECK(line.diagnostics(rows_of(censored))("r2", "statistic") == line.statistic("r2"));
  CHECK(mills::ols(censored, zeros).state(1) == mills::state::collinear);
}

void two_equations() {
  std::mt19937 engine(1);
  std::normal_distribution<double> normal;
  std::vector<double> x, z, chosen, y, positive;
  for (int i = 0; i < 400; i++) {
    const double v = normal(engine);
    x.push_back(normal(engine)), z.push_back(normal(engine));
    chosen.push_back(z.back() + v > 0);
    y.push_back(x.back() + 0.5 * v + normal(engine)), positive.push_back(y.back() > 0);
  }
  const auto peaks_at = [&](const mills::fit &fit, const auto &profile, const auto &outcome) {
    const mills::table table = profile(outcome, x, chosen, z, {fit.coef().back()}, {});
    return near(table.column("loglik").at(0), fit.loglik()) && table.is_numbered();
  };
  CHECK(peaks_at(mills::heckman(y, x, chosen, z), mills::heckman_profile, y));
  CHECK(peaks_at(mills::treatment(y, x, chosen, z), mills::treatment_profile, y));
  CHECK(peaks_at(mills::heckprobit(positive, x, chosen, z), mills::heckprobit_profile, positive));
  CHECK(mills::switching(y, x, chosen, z, mills::method::twostep).effects().rows() == 3);
  CHECK(mills::switching_profile(y, x, chosen, z, {0, 0.5}).rows() == 4);
}

void survival() {
  const std::vector<double> time{1, 2, 3, 4, 5, 6}, event(6, 1), x{3, 1, 2, 0, 1, 0};
  mills::options breslow, at_three, constant;
  breslow.ties = mills::ties::breslow;
  at_three.horizons = {3};
  constant.baseline = mills::baseline::constant;
  const std::vector<double> tied{1, 1, 0, 1, 0, 0};
  CHECK(near(mills::cox({1, 1, 1, 2, 2, 3}, event, tied, breslow).coef()[0], 0.693147));

  const mills::fit fit = mills::cox(time, event, x);
  mills::data rows, one;
  rows.time = time, rows.event = event, rows.x = x;
  one.x = std::vector<double>{1};
  CHECK(near(fit.curves(rows, one, at_three).column("survival").at(0), 0.662061));
  CHECK(near(fit.baseline(rows, {1}, at_three).column("survival").at(0), 0.662061));
  CHECK(fit.quantiles(rows, one).column("time").at(0) == 4);
  CHECK(fit.baseline_parameters(rows, {}, constant).row_names().at(0) == "a");
  CHECK(fit.concordance(rows)("concordant", "value") == 11 && fit.ph_test(rows).rows() == 2);
  CHECK(fit.residuals(rows, mills::residual::dfbeta).size() == 6);
  CHECK(holds(fit.schoenfeld_svg(rows, 0), "<svg"));

  const mills::fit failure = mills::aft(time, event, tied, mills::distribution::exponential);
  CHECK(near(failure.quantiles({}, one).column("time").at(0), std::log(2) * 7 / 3));
  const mills::table curve = mills::kaplan_meier(time, event);
  CHECK(near(curve.column("survival").at(2), 0.5) && curve.has_picture());
  CHECK(holds(curve.svg("a<b", {"all"}), "a&lt;b"));
  CHECK(mills::kaplan_meier_quantiles(time, event).column("time").at(0) == 3.5);
  CHECK(mills::logrank(time, event, tied)("observed:1", "statistic") == 3);
}

void paths_and_curves() {
  mills::options at_one, folded;
  at_one.lambdas = {1};
  const std::vector<double> x{1, 2, 3, 4};
  const auto ridge = mills::elastic_net({1, 3, 2, 5}, x, mills::family::gaussian, 0, at_one);
  CHECK(near(ridge.coef(0)[1], 0.656276) && ridge.coef_at(1) == ridge.coef(0));
  CHECK(mills::path::load(ridge.save()).selected(1).rows() == 2 && ridge.notes().empty());
  folded.random_folds = {4, 1};
  const auto lasso = mills::elastic_net(censored, dose, mills::family::gaussian, 1, folded);
  CHECK(lasso.statistic("folds") == 4 && lasso.steps().rows() == lasso.size());
  CHECK(holds(lasso.svg(), "<svg") && holds(lasso.validation_svg(), "<svg"));
  CHECK(holds(printed(lasso), "asso") && lasso.classes().empty());
  CHECK(mills::elastic_net_cox(dose, binary, censored).width() == 1);

  const mills::roc curve = mills::roc_curve(binary, dose);
  CHECK(curve.auc() == 13.0 / 16 && curve.statistics()("se", "value") == curve.auc_se());
  CHECK(curve.table().rows() == 9 && curve.confusion(5)("true_positives", "value") == 3);
  CHECK(curve.youden()("threshold", "value") == 7 &&
        curve.cheapest(1, 9)("threshold", "value") == 3);
  CHECK(mills::roc_test(binary, dose, censored)("first", "estimate") == curve.auc());
  CHECK(holds(mills::roc_svg({curve}, {"dose"}), "dose") && holds(printed(curve), "auc"));
}

void the_normal_distribution() {
  const double inf = mills::infinity;
  CHECK(near(mills::normal_logcdf(-40), -804.608442) && near(mills::normal_pdf(0), 0.398942));
  CHECK(near(mills::inverse_mills({-40, 0})[0], 40.024969) && mills::normal_quantile(0.5) == 0);
  CHECK(mills::normal_tail(1) == mills::normal_cdf(-1));
  CHECK(mills::inverse_mills_upper(1) == mills::inverse_mills(-1));
  CHECK(near(mills::truncated_mean({0, 5}, {1}, {0}, {inf})[0], 0.797885));
  CHECK(near(mills::truncated_variance(0, 1, 0, inf), 0.363380));
  CHECK(near(mills::censored_mean(0, 1, 0, inf), 0.398942));
  CHECK(near(mills::incidental_mean(1, 2, 0, 1, 0.5, 0), 1.797885));
  CHECK(near(mills::bivariate_cdf(0, 0, 0.5), 1.0 / 3));
  CHECK(near(mills::bivariate_logcdf(0, 0, 0), std::log(0.25)));
}

struct interrupted {};

template <class Body> bool is_interrupted(Body body) {
  try {
    body();
  } catch (const interrupted &) {
    return true;
  }
  return false;
}

void callbacks_and_failures() {
  mills::check_abi();
  CHECK(mills::version() == mills_version());
  CHECK(throws(mills::status::data, "row 5", [] { mills::probit(censored, dose); }));
  mills::options settings;
  settings.progress = [](const mills::progress &now) { return now.passes < 2; };
  CHECK(
      throws(mills::status::cancelled, "cancelled", [&] { mills::logit(binary, dose, settings); }));
  settings.progress = [](const mills::progress &) -> bool { throw interrupted{}; };
  CHECK(is_interrupted([&] { mills::logit(binary, dose, settings); }));

  mills::options alone;
  int sums = 0;
  alone.processes = {0, 1, [&](double *, std::size_t) { sums++; }};
  CHECK(near(mills::tobit(censored, dose, 0, mills::infinity, alone).coef()[1], tobit_slope));
  CHECK(sums > 0);

  // Waiting times: the rate is 1 over their mean, and its error the rate over the root of n.
  mills::likelihood waiting{8, [](const double *rate, double *loglik) {
                              for (std::size_t i = 0; i < 8; i++) {
                                loglik[i] = std::log(*rate) - *rate * dose[i];
                              }
                            }};
  waiting.names = {"rate"};
  CHECK(near(mills::mle(waiting, {1}).coefficients()("rate", "se"), 1 / 4.5 / std::sqrt(8)));
  waiting.scores = [](const double *rate, double *scores) {
    std::transform(dose.begin(), dose.end(), scores, [&](double time) { return 1 / *rate - time; });
  };
  CHECK(near(mills::mle(waiting, {1}).coef()[0], 1 / 4.5));
  waiting.scores = [](const double *, double *) { throw interrupted{}; };
  CHECK(is_interrupted([&] { mills::mle(waiting, {1}); }));
}

} // namespace

int main() try {
  a_fit_and_what_follows();
  declarations_for_margins();
  single_equations();
  two_equations();
  survival();
  paths_and_curves();
  the_normal_distribution();
  callbacks_and_failures();
} catch (const std::exception &failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
