# Times glmnet. Usage: Rscript glmnet.R FAMILY path|cv|sparse FILE OUTPUT
arguments <- commandArgs(trailingOnly = TRUE)
read <- function(extension) {
  input <- file(sub("bin$", extension, arguments[3]), "rb")
  on.exit(close(input))
  readBin(input, "raw", 19)
  shape <- readBin(input, "integer", 2)
  matrix(readBin(input, "double", prod(shape)), shape[1])
}
x <- read("bin")
y <- read("y")
if (arguments[2] == "sparse") {
  shape <- c(nrow(y), max(x[, 2]))
  x <- Matrix::sparseMatrix(x[, 1], x[, 2], x = x[, 3], dims = shape)
}
is_cox <- arguments[1] == "cox"
outcome <- if (is_cox) survival::Surv(y[, 1], y[, 2]) else y[, 1]
settings <- list(family = arguments[1], lambda = c(read("grid")))
if (is_cox) settings$cox.ties <- "breslow"
if (arguments[2] == "cv") settings$foldid <- (seq_len(nrow(y)) - 1) %% 10 + 1
fitter <- if (arguments[2] == "cv") glmnet::cv.glmnet else glmnet::glmnet
call <- as.call(c(fitter, quote(x), quote(outcome), settings))

times <- c()
while (length(times) < 3 && sum(times) < 8) {
  times <- c(times, system.time(fit <- eval(call))[["elapsed"]])
}
if (arguments[2] == "cv") fit <- fit$glmnet.fit
writeBin(c(rbind(if (is_cox) 0 else fit$a0, as.matrix(fit$beta))), arguments[4])
cat(">", min(times), "\n> 0\n> 0\n")
