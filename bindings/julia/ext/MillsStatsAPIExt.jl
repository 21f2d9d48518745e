"StatsAPI's verbs on fits and paths."
module MillsStatsAPIExt

using Mills: Mills, Fit, Result
using StatsAPI: StatsAPI

for verb in (
    :coef,
    :coefnames,
    :vcov,
    :stderror,
    :confint,
    :coeftable,
    :nobs,
    :dof,
    :dof_residual,
    :loglikelihood,
    :nullloglikelihood,
    :aic,
    :bic,
    :predict,
    :fitted,
    :residuals,
)
    @eval StatsAPI.$verb(result::Result, arguments...; keywords...) =
        Mills.$verb(result, arguments...; keywords...)
end

StatsAPI.predict!(values::Vector{Float64}, fit::Fit, data...; keywords...) =
    Mills.predict!(values, fit, data...; keywords...)
StatsAPI.isfitted(::Result)::Bool = true
StatsAPI.r2(fit::Fit)::Float64 = Mills.statistic(fit, :r2)
function StatsAPI.r2(fit::Fit, variant::Symbol)::Float64
    variant === :McFadden || Mills.refuse("the only variant of r2 is :McFadden")
    return Mills.statistic(fit, :pseudo_r2)
end
StatsAPI.adjr2(fit::Fit)::Float64 = Mills.statistic(fit, :r2_adjusted)

end
