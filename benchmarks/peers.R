# Time one compiled Gibbs sampler in a warm process. Arguments: sampler, folder, n, p, draws.
# Reads [y X] from the folder's "data", and writes the median time and then the draws to "draws".
suppressMessages({
  library(MCMCpack)
  library(bayesm)
})
arguments <- commandArgs(trailingOnly = TRUE)
size <- as.integer(arguments[3:5])
values <- matrix(readBin(file.path(arguments[2], "data"), "double", size[1] * size[2]), size[1])
frame <- data.frame(y = values[, 1], values[, -1, drop = FALSE])

samplers <- list(
  MCMCregress = function(draws) MCMCregress(y ~ ., frame, burnin = 100, mcmc = draws),
  runiregGibbs = function(draws) {
    data <- list(y = values[, 1], X = cbind(1, values[, -1]))
    prior <- list(A = diag(1e-6, size[2]), nu = 1, ssq = 1e-3)
    found <- runiregGibbs(data, prior, list(R = draws, nprint = 0))
    cbind(found$betadraw, found$sigmasqdraw)
  }
)
sampler <- samplers[[arguments[1]]]

sink(nullfile())
sampler(10)
times <- c()
while (sum(times) < 2) {
  start <- Sys.time()
  draws <- sampler(size[3])
  times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
}
writeBin(c(median(times), as.numeric(draws)), file.path(arguments[2], "draws"))
