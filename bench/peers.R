# Runs an R peer: `Rscript peers.R PEER FILE RUNS`, in the data's directory. It speaks as peers.py does.

read_npy <- function(file) {
  input <- file(file, "rb")
  on.exit(close(input))
  readBin(input, "raw", 8)
  header <- rawToChar(readBin(input, "raw", readBin(input, "integer", size = 2, endian = "little")))
  shape <- as.numeric(strsplit(sub(".*\\((.*)\\).*", "\\1", header), ",")[[1]])
  values <- readBin(input, "double", prod(shape), endian = "little")
  if (length(shape) == 1) values else matrix(values, shape[1], byrow = TRUE, dimnames = list(NULL, paste0("x", seq_len(shape[2]))))
}

cv_glmnet <- function(...) function(x, y) {
  fit <- glmnet::cv.glmnet(x, y, ...)
  function(new) as.matrix(as.data.frame(predict(fit, new, s = "lambda.min", type = "response")))
}

lm_ridge <- function(x, y) {
  fit <- MASS::lm.ridge(y ~ x, lambda = 10^seq(-2, 6, length.out = 100))
  function(new) cbind(1, new) %*% coef(fit)[which.min(fit$GCV), ]
}

# Each peer fits, and returns a function that predicts, or NULL.
peers <- list(
  "glmnet::cv.glmnet ridge" = cv_glmnet(alpha = 0),
  "glmnet::cv.glmnet lasso" = cv_glmnet(alpha = 1),
  "glmnet::cv.glmnet binomial" = cv_glmnet(alpha = 0, family = "binomial"),
  "glmnet::cv.glmnet binomial lasso" = cv_glmnet(alpha = 1, family = "binomial"),
  "glmnet::cv.glmnet multinomial" = cv_glmnet(alpha = 0, family = "multinomial"),
  "glmnet::cv.glmnet poisson" = cv_glmnet(alpha = 0, family = "poisson"),
  "glmnet::glmnet ridge" = function(x, y) { glmnet::glmnet(x, y, alpha = 0); NULL },
  "glmnet::glmnet lasso" = function(x, y) { glmnet::glmnet(x, y); NULL },
  "MASS::lm.ridge" = lm_ridge,
  "stats::lm" = function(x, y) { fit <- lm(y ~ x); summary(fit); cooks.distance(fit); NULL },
  "rrBLUP::mixed.solve" = function(x, y) {
    fit <- rrBLUP::mixed.solve(y, Z = x)
    function(new) new %*% fit$u + c(fit$beta)
  },
  "mgcv::bam" = function(x, y) {
    formula <- reformulate(sprintf("s(%s, bs = 'cr', k = 20)", colnames(x)), "y")
    fit <- mgcv::bam(formula, data = data.frame(x, y), discrete = TRUE)
    function(new) predict(fit, data.frame(new))
  },
  "mgcv::magic" = function(x, y) {
    penalty <- crossprod(diff(diag(ncol(x)), differences = 2))
    fit <- mgcv::magic(y, cbind(1, x), -1, list(penalty), 2)
    function(new) cbind(1, new) %*% fit$b
  }
)

arguments <- commandArgs(trailingOnly = TRUE)
invisible(loadNamespace(sub("::.*", "", arguments[1])))
x <- read_npy(sub("bed$", "npy", arguments[2]))
y <- read_npy("y.npy")
set.seed(1)
cat("ready\n")
began <- Sys.time()
since <- function(start) as.numeric(Sys.time() - start, units = "secs")
for (run in seq_len(as.integer(arguments[3]))) {
  start <- Sys.time()
  predictor <- peers[[arguments[1]]](x, y)
  cat(since(start), "\n")
  if (since(began) > 0.7) break
}
if (!is.null(predictor)) {
  predictions <- as.matrix(predictor(read_npy("new.npy")))
  writeLines(format(predictions[, ncol(predictions)], digits = 17), "answer.txt")
}
