"""
Regression for outcomes that are censored, truncated, selected, discrete or timed.

    fit = tobit(X, y; lower = 0, vcov = :robust)
    fit = tobit(@formula(hours ~ educ + age + age^2), table; lower = 0)   # with StatsModels
    Mills.coef(fit), margins(fit), Mills.predict(fit, newX)

`X` holds no column of ones. `missing` and NaN drop their row. See [`Mills.OPTIONS`](@ref) for the
keywords that every call takes. `coef`, `predict` and their like are not exported, so that they do
not clash with StatsAPI's; once that is loaded, its functions work on these results.
"""
module Mills

using LinearAlgebra: Adjoint, Transpose
using Serialization: Serialization, AbstractSerializer

export ols, iv, logit, probit, firth, mlogit, ologit, oprobit, poisson, tobit, truncreg, intreg
export heckman, heckprobit, treatment, switching, cox, aft, kaplan_meier, logrank
export elastic_net, roc_curve, margins, regression_table

include("library.jl")
include("errors.jl")
include("handles.jl")
include("views.jl")
include("labels.jl")
include("callbacks.jl")
include("options.jl")
include("table.jl")
include("rows.jl")
include("results.jl")
include("fit.jl")
include("estimators.jl")
include("selection.jl")
include("likelihood.jl")
include("predictions.jl")
include("margins.jl")
include("hypotheses.jl")
include("survival.jl")
include("path.jl")
include("roc.jl")
include("pictures.jl")
include("normal.jl")
include("precompile.jl")

function __init__()
    C.library = C.locate()
    return check(C.mills_check_abi, C.MILLS_ABI_MAJOR, C.MILLS_ABI_MINOR)
end

"The version of the library that was loaded."
version()::VersionNumber = VersionNumber(unsafe_string(C.mills_version()))

end
