# The estimators with a second equation, of selection or of treatment.

const METHOD = Choice("METHOD")

function two_equations!(keywords::Keywords, X, y, Z, indicator::Pair{Symbol})::Rows
    rows = regressors!(keywords, X, :y => y, indicator)
    rows[:z] = columns(:z, Z, pop!(keywords, :z_names, nothing))
    return rows
end

function selecting(
    f::Function,
    X,
    y,
    Z,
    indicator::Pair{Symbol},
    keywords::Keywords,
    method::Int32...,
)::Fit
    rows = two_equations!(keywords, X, y, Z, indicator)
    return estimate(
        view -> (map(view, (:y, :x, indicator.first, :z))..., method...),
        Fit,
        f,
        rows,
        keywords,
    )
end

is_present(value)::Bool = !(ismissing(value) || value isa AbstractFloat && isnan(value))

"""
    heckman(X, y, Z, selected; method = :ml, z_names, keywords...)
    heckman(@formula(y ~ x), @formula(selected ~ z), table; keywords...)

Heckman's selection model, by `:ml` or `:twostep`. `y` and `X` are read only where `selected` is
true; if that is left out, it is where `y` is not missing. Maximum likelihood returns the highest
maximum over rho. Give a column that is in both `X` and `Z` one name, so that [`margins`](@ref)
moves it in both.
"""
heckman(X, y, Z, selected = is_present.(y); method = :ml, keywords...)::Fit = selecting(
    C.mills_heckman,
    X,
    y,
    Z,
    :selected => selected,
    Keywords(keywords),
    METHOD(:method, method),
)

"""
    heckprobit(X, y, Z, selected; z_names, keywords...)
    heckprobit(@formula(y ~ x), @formula(selected ~ z), table; keywords...)

Probit with selection. The arguments are as in [`heckman`](@ref).
"""
heckprobit(X, y, Z, selected = is_present.(y); keywords...)::Fit =
    selecting(C.mills_heckprobit, X, y, Z, :selected => selected, Keywords(keywords))

"""
    treatment(X, y, Z, treated; method = :ml, z_names, keywords...)
    treatment(@formula(y ~ x), @formula(treated ~ z), table; keywords...)

A linear outcome with a treatment that a probit on `Z` chooses, by `:ml`, `:twostep` or `:iv`. Leave
`treated` out of `X`. See also [`effects`](@ref).
"""
treatment(X, y, Z, treated; method = :ml, keywords...)::Fit = selecting(
    C.mills_treatment,
    X,
    y,
    Z,
    :treated => treated,
    Keywords(keywords),
    METHOD(:method, method),
)

"""
    switching(X, y, Z, treated; method = :ml, z_names, keywords...)
    switching(@formula(y ~ x), @formula(treated ~ z), table; keywords...)

One linear outcome for the untreated and another for the treated, by `:ml` or `:twostep`.
"""
switching(X, y, Z, treated; method = :ml, keywords...)::Fit = selecting(
    C.mills_switching,
    X,
    y,
    Z,
    :treated => treated,
    Keywords(keywords),
    METHOD(:method, method),
)

const PROFILES = Dict{Function, Tuple{Function, Symbol}}(
    heckman => (C.mills_heckman_profile, :selected),
    heckprobit => (C.mills_heckprobit_profile, :selected),
    treatment => (C.mills_treatment_profile, :treated),
    switching => (C.mills_switching_profile, :treated),
)

"""
    Mills.rho_profile(estimator, arguments...; rho, keywords...)

The log-likelihood at each `rho`, maximised over everything else, as a [`Table`](@ref) that draws
itself. The arguments are the estimator's, as in `rho_profile(heckman, X, y, Z, selected)`.
"""
function rho_profile(estimator::Function, X, y, Z, indicator; rho = nothing, given...)::Table
    f, role = get(() -> refuse("`$estimator` has no rho"), PROFILES, estimator)
    keywords = Keywords(given)
    rows = two_equations!(keywords, X, y, Z, role => indicator)
    views = (view_of(rows, own, Labels()) for own in (:y, :x, role, :z))
    return Table(compute(C.mills_table, f, keywords, views..., vector(:rho, rho)))
end
