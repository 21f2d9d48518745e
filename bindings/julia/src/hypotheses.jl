# Tests after a fit.

"Combinations of parameters as a matrix with one in each row."
combinations(weights::AbstractMatrix{<:Real})::Columns = Columns(weights, nothing)
combinations(weights::AbstractVector{<:Real})::Columns = Columns(permutedims(weights), nothing)
combinations(one::Union{AbstractString, Symbol, NamedTuple, AbstractDict, Pair}) =
    combinations([one])

function combinations(several::Union{AbstractVector, Tuple})::Columns
    rows =
        [Dict(entries(one isa Union{AbstractString, Symbol} ? one => 1 : one)) for one in several]
    names = String[unique(name for row in rows for name in keys(row))...]
    return Columns([get(row, name, 0.0) for row in rows, name in names], names)
end

"""
    Mills.lincom(fit, combinations; level)

Estimates of linear combinations of the parameters. One combination is a name, weights by name such
as `(educ = 1, exper = -1)`, or a weight for each parameter. Several are a vector of those, or a
matrix.
"""
function lincom(fit::Fit, weights; keywords...)::Table
    view = matrix(:combinations, combinations(weights))
    return Table(compute(C.mills_table, C.mills_fit_combine, Keywords(keywords), fit.handle, view))
end

"""
    Mills.wald_test(fit, combinations, values)

Wald's test that each combination, as in [`lincom`](@ref), equals its value, or 0 if there are none.
So `wald_test(fit, ["educ", "exper"])` tests that both are 0.
"""
wald_test(fit::Fit, weights, values = nothing)::Table = table_of(
    C.mills_fit_wald_test,
    fit.handle,
    matrix(:combinations, combinations(weights)),
    vector(:values, values),
)

"The likelihood-ratio test of two nested fits, in either order."
lr_test(fit::Fit, other::Fit)::Table = table_of(C.mills_fit_lr_test, fit.handle, other.handle)

"""
    Mills.diagnostics(fit, data; lags, break_row, keywords...)

The checks of a fit by [`ols`](@ref): functional form, heteroskedasticity, serial correlation, a
break, and variance inflation.
"""
diagnostics(fit::Fit, data = nothing; keywords...)::Table =
    tabulate(C.mills_fit_diagnostics, fit, data, Keywords(keywords))
