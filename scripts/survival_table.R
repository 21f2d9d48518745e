# Writes what R's survival gives beyond tests/data/cases.json.
# Usage, in tests/data: Rscript ../../scripts/survival_table.R > survival.json
library(survival)

numbers <- function(values) {
  text <- ifelse(is.finite(values), sprintf("%.12g", values), "null")
  paste0("[", paste(text, collapse = ","), "]")
}

object <- function(parts, text = numbers) {
  items <- sprintf("\"%s\":%s", names(parts), vapply(parts, text, ""))
  paste0("{", paste(items, collapse = ",\n"), "}")
}

# The residuals of the first 25 rows used, the tests, and the first row's curve.
describe <- function(fit, data) {
  first <- function(type) t(head(as.matrix(residuals(fit, type)), 25))
  test <- function(transform) cox.zph(fit, transform)$table[, "chisq"]
  curve <- survfit(fit, data[1, ], conf.type = "log-log", censor = FALSE)
  concordance <- concordance(fit)
  kinds <- c("martingale", "deviance", "score", "dfbeta")
  object(c(
    sapply(kinds, first, simplify = FALSE),
    sapply(c("km", "rank", "log", "identity"), test, simplify = FALSE),
    list(
      schoenfeld = colSums(residuals(fit, "schoenfeld")^2),
      scaled = colSums(residuals(fit, "scaledsch")^2),
      tests = c(2 * diff(fit$loglik), fit$wald.test, fit$score),
      concordance = c(concordance$concordance, sqrt(concordance$var)),
      lower = tail(curve$lower, 25),
      median = t(sapply(quantile(curve, 0.5), c))
    )
  ))
}

curves <- function(fit) {
  object(list(
    time = fit$time, survival = fit$surv, lower = fit$lower, upper = fit$upper,
    cumhaz = fit$cumhaz, cumhaz_se = fit$std.chaz, at_risk = fit$n.risk,
    events = fit$n.event, quartile = t(sapply(quantile(fit, 0.25), c))
  ))
}

lung <- read.csv("lung.csv")
lung <- lung[complete.cases(lung[c("ph_ecog", "wt_loss")]), ]
heart <- read.csv("heart.csv")
veteran <- read.csv("veteran.csv")
by_cell <- Surv(time, event) ~ test + karno + age + prior + strata(celltype)
spells <- Surv(start, stop, event) ~ age + year + surgery + transplant
ranks <- list(
  survdiff(Surv(time, event) ~ celltype, veteran),
  survdiff(Surv(time, event) ~ test + strata(celltype), veteran)
)
cat(object(text = identity, list(
  cox_lung_efron = describe(
    coxph(Surv(time, event) ~ age + female + ph_ecog + wt_loss, lung), lung
  ),
  cox_veteran_strata_robust = describe(coxph(by_cell, veteran), veteran),
  cox_heart_entry = describe(coxph(spells, heart), heart),
  cox_heart_entry_cluster = describe(
    coxph(spells, heart, ties = "breslow"), heart
  ),
  by_treatment = curves(
    survfit(Surv(time, event) ~ test, veteran, conf.type = "log-log")
  ),
  delayed = curves(survfit(Surv(start, stop, event) ~ 1, heart)),
  weighted = curves(survfit(
    Surv(start, stop, event) ~ 1, heart,
    weights = 0.5 + id %% 3, id = seq_along(id), robust = TRUE,
    conf.type = "plain"
  )),
  logrank = numbers(c(ranks[[1]]$chisq, ranks[[1]]$exp, ranks[[2]]$chisq))
)), "\n", sep = "")
