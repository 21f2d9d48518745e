"StatsBase's weights, and its table of coefficients."
module MillsStatsBaseExt

using Mills: Mills, Fit
using StatsBase:
    StatsBase, AnalyticWeights, CoefTable, FrequencyWeights, ProbabilityWeights, UnitWeights

Mills.weight_kind(::Union{FrequencyWeights, UnitWeights})::Symbol = :frequency
Mills.weight_kind(::AnalyticWeights)::Symbol = :analytic
Mills.weight_kind(::ProbabilityWeights)::Symbol = :probability

function StatsBase.coeftable(fit::Fit; level::Real = Mills.level(fit))::CoefTable
    table, test = Mills.coeftable(fit; level), isfinite(Mills.test_dof(fit)) ? "t" : "z"
    percent = chopsuffix(string(round(100 * level; digits = 4)), ".0")
    headings = ["Coef.", "Std. Error", test, "Pr(>|$test|)", "Lower $percent%", "Upper $percent%"]
    return CoefTable(Matrix(table), headings, table.name, 4, 3)
end

end
