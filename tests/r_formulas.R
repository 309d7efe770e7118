# What R makes of many formulas. Run `Rscript tests/r_formulas.R` from the project's root to write
# tests/fixtures/r_formulas, which test_formulas_against_r.py reads.
#
# A column space is recorded by its dimension and by u'Pu and u'Pv, where P projects on it and u and
# v are random: two different spaces agree on those with probability 0.

library(splines)
set.seed(1)

cells <- expand.grid(g = c("a", "b", "c"), h = c("u", "v"), k = 1:4, copy = 1:3)
n <- nrow(cells)
uniform <- function() round(runif(n, 1, 5), 2)
data <- data.frame(
  y = uniform(), x = uniform(), z = uniform(), w = uniform(),
  g = as.character(cells$g), h = as.character(cells$h), k = cells$k, t = runif(n) > 0.5
)
u <- round(rnorm(n), 2)
v <- round(rnorm(n), 2)

lines <- function(text) trimws(unlist(strsplit(trimws(text), "[;\n]")))

# Right sides that must give R's model.
sound <- lines("
  1; x; x + z; x + x; +x; x + +z; (x); ((x + z)); x + (z + w); x + z - z; x - x + z; x + z - (z)
  0 + x; x + 0; x - 1; -1 + x; 1 + x; x + 1; x - 0; 0 + x + 1; 1 + x - 1; x - 1 + 1; -1 + x + 0
  (0 + x) + z; z + (0 + x); (x - 1) + z; z + (x - 1); (1 + x) + z; 0 + (1 + x); x + z - (z - 1)
  0 + x + z - (z - 1); x + z - (1 + z); (x + (z + 0)); (-1) + x; -(1) + x; -(-1) + x
  g; 0 + g; g + h; 0 + g + h; 0 + h + g; g + x; 0 + x + g; g - 1 + h + x
  x:z; x * z; x * z * w; x:z:w; x * z - x; x * z - x:z; x * z - z:x; x + x:z; x:z + z:x
  g:h; 0 + g:h; g * h; 0 + g * h; g + g:h; h + g:h; g * h - g; g * h - h - 1; g * h - g:h
  g:x; x:g; 0 + g:x; g * x; x + g:x; g + g:x; 0 + g + g:x; 0 + x + x:g; g:x + h:x; g:x + h:z
  g * h * x; g:h:x; g * h + x; g + h * x; g * h * x - g:h:x; g:h + g:h:x; x + g:h:x; 0 + g:h:x
  g / x; g / h; g / h / x; g / (x + z); g / x - 1; (g + h) / x; g / (h * x); g:h / x; g / x + h
  g / (1 + x); g / h:x; g * h / x; g / h * x; g / poly(x, 2)
  x %in% g; h %in% g; g + h %in% g; g + x %in% g; (x + z) %in% g; x %in% (g + h); x + z %in% g
  x %in% g:h; x:z %in% g; x %in% g * h; h * x %in% g; x %in% h %in% g; x %in% z
  (x + z):w; (x + z):(g + h); (x + z) * g; (g + h) * (x + z); g * (1 + x); (x + z):(x + z)
  (x + z)^2; (x + z + w)^2; (x + z + w)**3; (x + z + w)^9; (x + g + h)^2; (x + z + w)^2 - x:z
  (x + z + 1)^2; (x * z + w)^2; (x + z)^2:g; g:(x + z)^2; (x + z)^2 * h; (x + z + w + k + h + t)**6
  .; . - x; . - g - h; . - 1; . + I(x^2); . - x + log(x); .^2; (. - g - k)^2; . + x:z; (. - h) * h
  I(x^2); x + I(x**2) + I(x^3); I(x * z); I(x / z); I(x - z); I(x + z * w); I((x + z) * w)
  I(-x^2 + z); I((-x)^2 + z); I(x^-1); I(x^-z * w); I(2^x^0.5); I((2^x)^0.5); I(x - z - w)
  I(x - (z - w)); I(x / z / w); I(x / z * w); I(x / (z * w)); I(1e-1 * x + .5 * z); I(+x - -z)
  I(k %% 2); I(k %/% 2); I(x * k %% 3); I((x * k) %% 3); I(-k %% 3); I(x / k %/% 0.7); I(k^2 %% 3)
  I(x > 3); I(x <= z); I(k == 2); I(k != 2); I(x + 1 >= z * 2); I(g == 'a'); I('b' != g)
  I(t & k == 1); I(x > 3 | t); I(k == 1 | k == 4); I(x > 2 & x < 4); I((x > 2) & (z < 4))
  I(t | x > 3 & z > 3); I((t | x > 3) & z > 3); I((t & k) == 1); I(g == 'a' & h == 'u' | t)
  I(!t); I(!x > 3); I(!t & x > 3); I(!(t & x > 3)); I(t == TRUE); I(t == FALSE | k - 1 & x > 4)
  I(g %in% c('a', 'c')); I(k %in% c(1, 4)); I(!k %in% c(1, 4)); I(2 * k %in% 2 + x)
  x + I((x - 3) * (x > 3)); x * I(x > 3); t; t * x; t * g; x + x:t; I(t * x)
  0 + I(1 * t); I(x * (z > 3)); x:z + x + x:g
  log(x); log(x, 10); log(x, 2); log(x, base = 3); log(x, exp(1)); log(x, z + 1); log2(x) + log10(z)
  log1p(x); log(x + 1); exp(-x); sqrt(x); abs(x - 3); sin(x) + cos(x) + tan(x / 4); log(x):log(z)
  sin(2 * pi * x) + cos(2 * pi * x); I(pi * x^2 + z); log(sqrt(x) + z); g * log(x)
  scale(x); 0 + scale(x); scale(x):scale(z); I(scale(x)^2); scale(log(x)) * g
  factor(k); as.factor(k); 0 + factor(k); factor(k) * x; factor(k):h; factor(g); factor(k) / x
  factor(k, levels = c(4, 3, 2, 1)); factor(x > 3); factor(k %% 2) * g; 0 + factor(t); x:factor(t)
  relevel(factor(g), ref = 'b'); relevel(factor(k), '3') * x; C(factor(g), contr.sum) * x
  C(factor(k), contr.treatment)
  poly(x, 2); poly(x, degree = 3); poly(x, 3, raw = TRUE); poly(x, 2, raw = T); poly(x)
  poly(x, 2, raw = FALSE); 0 + poly(x, 2); 0 + poly(x, 2, raw = TRUE); poly(log(x), 2) + poly(z, 3)
  poly(x, 2) * g; poly(x, 2):poly(z, 2); poly(x, 2):h
  bs(x); bs(x, 5); bs(x, df = 6); bs(x, df = 4, degree = 2); bs(x, degree = 1, knots = 3)
  bs(x, knots = c(2, 4)); bs(x, knots = c(4, 2, 3), degree = 2); 0 + bs(x, df = 4); bs(x, 4) * h
  splines::bs(x, df = 4); ns(x); ns(x, 2); ns(x, df = 4); ns(x, knots = c(2, 3, 4)); ns(x, knots = 3)
  0 + ns(x, 3); ns(log(x), 3) + ns(z, 2); ns(x, 3) * h; splines::ns(x, 3)
  x + offset(z); offset(log(z)) + g; x + offset(z) + offset(2 * w); 0 + x + offset(z); offset(z)
")
sound <- c(paste("y ~", sound), lines("
  log(y) ~ x; log(y, 10) ~ .; log(y, 3) ~ x; sqrt(y) ~ g; I(1 / y) ~ x; 1 / y ~ x; y / w ~ x
  y - w ~ x; y^2 ~ x; -y ~ x; scale(y) ~ scale(x); I(y * pi) ~ x
"))

# R reads these, mostly not as their writer meant. An error is as good as R's model.
doubtful <- paste("y ~", lines("
  x^2; x + x^2; log(x)^2; (x + 1)^2; x * x; x:x; x / z; x - z; -x; x + -z; x:1; 1:x; 1 * x; x * 1
  g:(x - 1); g:(1 + x); g * (x - 1); g * (0 + x); (x - 1) / z; g / (x - 1); (x + z - 1)^2; 1 / x
  (1 + g) / x; x %in% 1; x + y; 0; x - offset(z); x:offset(z); (x > 3); x * z - x:g; x:(z - z)
  bs(x, 5, 2); bs(x, knots = 9); bs(x, df = 5, intercept = TRUE); poly(x, z, degree = 2)
  ns(x, 3, Boundary.knots = c(2, 4)); scale(x, scale = FALSE); cut(x, 3); I(x - mean(x))
  factor(k, labels = c('p', 'q', 'r', 's')); ifelse(t, x, z); I(k == '1'); I(g < 'b'); I(k %in% 1:2)
"))

answer <- function(text) {
  frame <- suppressWarnings(model.frame(as.formula(text), data))
  X <- suppressWarnings(model.matrix(terms(frame), frame))
  offset <- model.offset(frame)
  target <- as.vector(model.response(frame)) - if (is.null(offset)) 0 else offset
  decomposed <- qr(X, tol = 1e-10)
  projected <- u - qr.resid(decomposed, u)
  numbers <- c(
    uPu = sum(u * projected), uPv = sum(v * projected), rss = sum(qr.resid(decomposed, target)^2),
    uX = sum(u %*% X)
  )
  data.frame(formula = text, sound = text %in% sound, rank = decomposed$rank, t(signif(numbers, 11)))
}

# Curves at new rows. Only bs() stops at the ends of the data.
curves <- lines("y ~ poly(x, 3); y ~ ns(x, 4); y ~ ns(x, knots = c(2, 4)); y ~ bs(x, knots = c(2, 4))")
curve <- function(text) {
  x <- if (grepl("bs", text)) c(1.5, 3, 4.5) else c(-2, 3, 9)
  line <- predict(lm(as.formula(text), data), data.frame(x = x))
  data.frame(formula = text, x = x, line = signif(line, 11))
}

keep <- function(table, name) {
  write.csv(table, file.path("tests", "fixtures", "r_formulas", name), row.names = FALSE)
}
keep(cbind(data, u, v), "data.csv")
keep(do.call(rbind, lapply(c(sound, doubtful), answer)), "spaces.csv")
keep(do.call(rbind, lapply(curves, curve)), "curves.csv")
