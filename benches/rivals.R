# Fits each problem with R's defaults. Usage: Rscript rivals.R FILE...
# A file is named NUMBER.MODEL. For each, it prints the log-likelihood and
# whether R warned.
surv <- survival::Surv
fit <- function(model, y, second, entry, x) {
  censored <- function(outcome, law) {
    survival::survreg(outcome ~ x, dist = law)$loglik[2]
  }
  firth <- function(data) logistf::logistf(y ~ x, data, pl = FALSE)
  checked <- function(fit) {
    if (fit$convergence != 0) warning("no convergence")
    logLik(fit)
  }
  switch(model,
    logit = ,
    probit = logLik(glm(y ~ x, family = binomial(model))),
    poisson = logLik(glm(y ~ x, family = poisson)),
    firth = firth(data.frame(y, x = I(x)))$loglik["full"],
    mlogit = checked(nnet::multinom(factor(y) ~ x, trace = FALSE)),
    ologit = checked(MASS::polr(factor(y) ~ x)),
    oprobit = checked(MASS::polr(factor(y) ~ x, method = "probit")),
    tobit = censored(surv(y, y > 0, type = "left"), "gaussian"),
    intreg = censored(surv(y, second, type = "interval2"), "gaussian"),
    cox = survival::coxph(surv(entry, y, second) ~ x)$loglik[2],
    censored(surv(y, second), model)
  )
}

for (file in commandArgs(trailingOnly = TRUE)) {
  data <- as.matrix(read.table(file, skip = 1, na.strings = "nan"))
  model <- tools::file_ext(file)
  said <- new.env()
  value <- withCallingHandlers(
    tryCatch(
      fit(model, data[, 1], data[, 2], data[, 3], data[, -(1:3)]),
      error = function(error) NaN
    ),
    warning = function(warning) {
      said$something <- TRUE
      invokeRestart("muffleWarning")
    }
  )
  cat(">", sprintf("%.17g", value), length(said), "\n")
}
