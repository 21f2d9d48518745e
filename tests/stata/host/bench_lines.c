/* What the benchmark times, and on what data. */
#include "bench.h"

#include <math.h>
#include <mills.h>
#include <stdint.h>
#include <stdio.h>

#define X "x1 x2 x3 x4 x5 x6 x7 x8 x9 x10 x11 x12 x13 x14 x15 x16 x17 x18 x19 x20"
#define MODEL(command, rest) " sample(touse) model(command(" command ") x(" X ") " rest ") "
#define FIT(command, rest) "task(estimate)" MODEL(command, rest)
#define NET(command, rest) "task(elasticnet) alpha(1)" MODEL(command, rest)
#define PREDICT(statistic) "task(predict) into(into) statistic(" statistic ")"
#define SELECT " equation(select) indicator(_d) z(" X " w)"
#define TREAT "y(latent) equation(treat) indicator(_d) z(" X " w)"
#define TWOSTEP " twostep(twostep)"

const line LINES[] = {
    {"regress", FIT("regress", "y(latent)"), NULL, "ols", "", LATENT, 0, 1},
    {"ivregress", FIT("ivregress", "y(latent) endogenous(_d) instruments(w)"), NULL, "iv", "",
     LATENT, BINARY, 1},
    {"probit", FIT("probit", "y(_d)"), NULL, "probit", "", BINARY, 0, 1},
    {"logit", FIT("logit", "y(_d)"), NULL, "logit", "", BINARY, 0, 1},
    {"oprobit", FIT("oprobit", "y(class)"), NULL, "oprobit", "", CLASS, 0, 1},
    {"ologit", FIT("ologit", "y(class)"), NULL, "ologit", "", CLASS, 0, 1},
    {"mlogit", FIT("mlogit", "y(class)"), NULL, "mlogit", "", CLASS, 0, 1},
    {"poisson", FIT("poisson", "y(class)"), NULL, "poisson", "", CLASS, 0, 1},
    {"tobit", FIT("tobit", "y(censored) ll(0)"), NULL, "tobit", "", CENSORED, 0, 1},
    {"truncreg", FIT("truncreg", "y(latent) ll(0)"), NULL, "truncreg", "", LATENT, 0, 1},
    {"intreg", FIT("intreg", "y(low high)"), NULL, "intreg", "", LOW, HIGH, 1},
    {"heckman", FIT("heckman", "y(seen)" SELECT), NULL, "heckman", "", SEEN, BINARY, 1},
    {"heckman twostep", FIT("heckman", "y(seen)" SELECT TWOSTEP), NULL, "twostep", "", SEEN, BINARY,
     1},
    {"heckprobit", FIT("heckprobit", "y(passed)" SELECT), NULL, "heckprobit", "", PASSED, BINARY,
     1},
    {"etregress", FIT("etregress", TREAT), NULL, "treatment", "", LATENT, BINARY, 1},
    {"etregress twostep", FIT("etregress", TREAT TWOSTEP), NULL, "treatment-twostep", "", LATENT,
     BINARY, 1},
    {"etregress iv", FIT("etregress", TREAT " iv(iv)"), NULL, "treatment-iv", "", LATENT, BINARY,
     1},
    {"switching", FIT("switching", "y(latent)" SELECT), NULL, "switching", "", LATENT, BINARY, 1},
    {"switching twostep", FIT("switching", "y(latent)" SELECT TWOSTEP), NULL, "switching-twostep",
     "", LATENT, BINARY, 1},
    {"stcox", FIT("stcox", ""), NULL, "cox", "", TIME, BINARY, 1},
    {"streg weibull", FIT("streg", "distribution(weibull)"), NULL, "weibull", "", TIME, BINARY, 1},
    {"streg lognormal", FIT("streg", "distribution(lognormal)"), NULL, "lognormal", "", TIME,
     BINARY, 1},
    {"elasticnet linear cv", NET("regress", "y(latent)") "rseed(1)", NULL, "lasso-ols", "cv",
     LATENT, 0, 1},
    {"elasticnet logit", NET("logit", "y(_d)") "nocv(nocv)", NULL, "lasso-logit", "", BINARY, 0,
     10},
    {"elasticnet poisson", NET("poisson", "y(class)") "nocv(nocv)", NULL, "lasso-poisson", "",
     CLASS, 0, 10},
    {"elasticnet mlogit", NET("mlogit", "y(class)") "nocv(nocv)", NULL, "lasso-mlogit", "", CLASS,
     0, 50},
    {"elasticnet cox", NET("stcox", "") "nocv(nocv)", NULL, "lasso-cox", "", TIME, BINARY, 20},
    {"roc", "task(roc) y(_d) scores(x1)", NULL, "roc", "", BINARY, 0, 1},
    /* Stata makes the linear index, so only its probability is left to the plugin. */
    {"predict pr", FIT("probit", "y(_d)"), PREDICT("pr"), "cdf", "", INDEX, 0, 1},
    /* The plugin fits the model again for these, and so does C. */
    {"predict mgale", FIT("stcox", ""), PREDICT("mgale"), "cox", "martingale", TIME, BINARY, 1},
    {"margins", FIT("probit", "y(_d)"), "task(margins) dydx(*)", "probit", "margins", BINARY, 0, 1},
    {"phtest", FIT("stcox", ""), "task(phtest) transform(km)", "cox", "test", TIME, BINARY, 1},
    {0},
};

static const char *const NAMES[] = {"w",      "latent",      "_d",   "censored", "seen",
                                    "passed", "low",         "high", "class",    "_t",
                                    "_t0",    "@index:xb:1", "into", "touse"};

static double uniform(void) {
  static uint64_t state = 1;
  state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return ((double)(state >> 11) + 0.5) / 9007199254740992.0;
}

static double normal(void) { return mills_normal_quantile(uniform()); }

static void draw(double *row) {
  const double error = normal(), missing = missing_value(0);
  for (size_t j = 0; j <= W; j++) {
    row[j] = normal();
    row[INDEX] += j < COLS ? (j % 2 ? 0.2 : -0.2) * row[j] : 0;
  }
  const double latent = row[INDEX] + error;
  /* About three quarters of it is above 0, where it is truncated. */
  row[LATENT] = latent + 1;
  row[BINARY] = 0.5 * row[INDEX] + row[W] + 0.6 * error + 0.8 * normal() > 0;
  row[CENSORED] = fmax(latent, 0);
  row[SEEN] = row[BINARY] != 0 ? latent : missing;
  row[PASSED] = row[BINARY] != 0 ? latent > 0 : missing;
  row[LOW] = latent < -2 ? missing : fmin(floor(latent), 2);
  row[HIGH] = latent > 2 ? missing : fmax(ceil(latent), -2);
  row[CLASS] = (latent > -0.5) + (latent > 0.5);
  row[TIME] = -log(uniform()) * exp(-row[INDEX]);
  row[TOUSE] = 1;
}

const double *simulate(size_t rows) {
  double *records = allocate(rows * WIDTH, sizeof(double));
  double *columns = allocate(rows * WIDTH, sizeof(double));
  for (size_t i = 0; i < rows; i++) {
    double *row = records + i * WIDTH;
    draw(row);
    for (size_t j = 0; j < WIDTH; j++) {
      columns[j * rows + i] = row[j] < missing_value(0) ? row[j] : NAN;
    }
  }
  for (int j = 0; j < WIDTH; j++) {
    char name[16];
    snprintf(name, sizeof name, "x%d", j + 1);
    variable *own = find_variable(j < COLS ? name : NAMES[j - COLS], 1);
    *own = (variable){own->name, DOUBLE, j >= INTO, records + j, WIDTH, NULL};
  }
  variable *sample = find_variable("@sample", 1);
  *sample = (variable){sample->name, DOUBLE, 0, records + TOUSE, WIDTH, NULL};
  return columns;
}
