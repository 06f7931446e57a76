# Writes model_matrix.json: what R's model.matrix makes of a small table.
# A column is summed against sin(row), which keeps the file short.
invisible(Sys.setlocale("LC_COLLATE", "C"))
set.seed(1)
n <- 30
table <- data.frame(
  y = round(rnorm(n, 10), 2), a = round(runif(n, 1, 9), 2), b = round(rnorm(n), 2), `c d` = round(rexp(n), 2),
  k = sample(c(2, 10, 0.5), n, TRUE), f = sample(c("north", "East", "west"), n, TRUE),
  g = sample(c("u", "v"), n, TRUE), `h/i` = sample(c("<1", "1-2", ">2"), n, TRUE), check.names = FALSE)
formulas <- c(
  "y ~ .", "y ~ . - 1", "y ~ 0 + b + g + f", "y ~ -1 + a + 1", "y ~ . - a - f", "y ~ b + . - `c d`", "y ~ 1",
  "y ~ a:b + b + a", "y ~ a*b*f", "y ~ f*g", "y ~ f:g", "y ~ f:g - 1", "y ~ a:f - 1", "y ~ a + a:f - 1", "y ~ a:f + g - 1",
  "y ~ f + f:a", "y ~ a + f:a", "y ~ f + f:g", "y ~ f:g + g:`h/i`", "y ~ f:g:a + f:g", "y ~ f:g:b + f:g:`h/i`",
  "y ~ a:b:f + a:b:g", "y ~ (a + b + f)^2", "y ~ (a + b + f + g)^3 - a:b", "y ~ .^2", "y ~ (a + b):(f + g)", "y ~ (a + b)*(f + g)",
  "y ~ f/a", "y ~ (f + g)/(a + b)", "y ~ a %in% f", "y ~ f/g/a", "y ~ . * g", "y ~ a + (b - a)", "y ~ a*b - (a + b)", "y ~ a^2",
  "y ~ factor(k)", "y ~ k + factor(k):a", "y ~ factor(f) * g", "y ~ as.factor(k * 2) - 1",
  "y ~ log(a)+sqrt(`c d`)+log1p(a)+exp(-b/100)+abs(b)+sin(a):cos(a)+log2(a)+log10(a)",
  "y ~ I(a ^ 2 / b)+I(a*b)+I((a-b)-1)+I(-a^2)+I(2^-b)+I(a^-3)+I(a**7)+I(a^0.5)+I(a/100000)+I(a*0.0001)+I(1.50*a+1e3)",
  "y ~ poly(a,4)", "y ~ poly(k,2)", "y ~ poly(a,1)", "y ~ poly(log(a), degree=3) * g", "y ~ poly(a,3,raw=TRUE)", "y ~ poly(a,2):poly(b,2,raw=T)",
  "y ~ a + offset(b) + offset(log(k))", "log(y) ~ . - f", "I(y/a) ~ .")
cases <- lapply(formulas, function(text) {
  frame <- model.frame(as.formula(text), table)
  x <- model.matrix(terms(frame), frame)
  keep <- colnames(x) != "(Intercept)"
  offset <- model.offset(frame)
  list(formula = text, intercept = !all(keep), terms = I(colnames(x)[keep]), sums = I(unname(colSums(x * sin(1:n))[keep])),
       target = sum(model.response(frame) * sin(1:n)), offset = sum(offset * sin(1:n)))
})
json <- function(x) jsonlite::toJSON(x, auto_unbox = TRUE, digits = 14)
columns <- lapply(names(table), function(name) setNames(list(name, table[[name]]), c("name", if (is.numeric(table[[name]])) "numbers" else "texts")))
lines <- function(items) paste(sapply(items, json), collapse = ",\n")
cat('{"columns": [\n', lines(columns), '\n], "cases": [\n', lines(cases), "\n]}\n", sep = "", file = "model_matrix.json")
