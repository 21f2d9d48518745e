# Penalised paths.

"Penalised fits at falling lambdas. Like a [`Fit`](@ref), it refers to its arrays. It draws itself."
struct Path <: Result
    handle::Handle{C.mills_path}
    source::Source
    labels::Labels
end

kind_of(::Type{Path}) = C.mills_path

const FAMILY = Choice("FAMILY")

"The arguments of a path after `outcome`, and the function for a dense or a sparse `x`."
function penalised(
    functions::Tuple,
    outcome::Tuple,
    rows::Rows,
    keywords::Keywords,
    rest...;
    has_classes::Bool = false,
)::Path
    x = dense_or_sparse(rows[:x])
    f = functions[x isa View{C.mills_matrix} ? 1 : 2]
    return estimate(
        view -> (map(view, outcome)..., x, rest...),
        Path,
        f,
        rows,
        keywords;
        has_classes,
    )
end

"""
    elastic_net(X, y; family = :gaussian, alpha = 1, folds, keywords...)
    elastic_net(X, time, event; alpha = 1, folds, keywords...)

The path of the elastic net as glmnet defines it: a lasso if `alpha` is 1, and a ridge if it is 0.
The `family` is `:gaussian`, `:binomial`, `:poisson` or `:multinomial`; the second form is for Cox's
model. With `folds` it is cross-validated. A `SparseMatrixCSC` stays sparse.
"""
function elastic_net(X, y; family = :gaussian, alpha::Real = 1, given...)::Path
    keywords, code = Keywords(given), FAMILY(:family, family)
    rows, has_classes = regressors!(keywords, X, :y => y), code == C.MILLS_FAMILY_MULTINOMIAL
    functions = (C.mills_elastic_net, C.mills_elastic_net_sparse)
    return penalised(functions, (:y,), rows, keywords, code, Float64(alpha); has_classes)
end

function elastic_net(X, time, event; alpha::Real = 1, given...)::Path
    keywords = Keywords(given)
    rows = regressors!(keywords, X, :time => time, :event => event)
    functions = (C.mills_elastic_net_cox, C.mills_elastic_net_cox_sparse)
    return penalised(functions, (:time, :event), rows, keywords, Float64(alpha))
end

Base.show(io::IO, ::MIME"text/plain", path::Path) =
    print(io, summary_of(C.mills_path_summary, path))
Base.show(io::IO, path::Path) =
    print(io, "Mills.Path($(length(lambdas(path))) lambdas, $(width(path)) coefficients)")

width(path::Path)::Int = C.mills_path_width(path.handle)
nobs(path::Path)::Int = round(Int, statistic(path, :nobs))
coefnames(path::Path)::Vector{String} = strings_of(C.mills_path_name, path.handle, width(path))
statistic(path::Path, name::Union{Symbol, AbstractString})::Float64 =
    C.mills_path_statistic(path.handle, name)
notes(path::Path)::Vector{Note} =
    notes_of(path.handle, C.mills_path_note_count, C.mills_path_note_code, C.mills_path_note_text)
class_codes(path::Path)::Vector{Float64} =
    numbers_of(C.mills_path_classes, path.handle, C.mills_path_class_count(path.handle))

"The lambdas of a path, from the largest."
lambdas(path::Path)::Vector{Float64} =
    numbers_of(C.mills_path_lambdas, path.handle, C.mills_path_len(path.handle))

"A row for each lambda: its nonzero columns, the deviance explained, and any cross-validated score."
steps(path::Path)::Table = table_of(C.mills_path_steps, path.handle)

lambda_of(::Path, lambda::Real)::Float64 = lambda
function lambda_of(path::Path, lambda::Symbol)::Float64
    lambda in (:min, :one_se) || refuse("`lambda` must be a number, :min or :one_se")
    chosen = statistic(path, lambda === :min ? :lambda_min : :lambda_1se)
    return isnan(chosen) ? refuse("the path has no `folds`, so give `lambda` as a number") : chosen
end

"""
    Mills.coef(path; lambda)

The coefficients at `lambda`: a number, the cross-validated `:min`, or `:one_se`, the largest within
a standard error of that. Without it, a matrix with a column for each of the path's
[`lambdas`](@ref).
"""
function coef(path::Path; lambda = nothing)::Array{Float64}
    len = width(path)
    if lambda !== nothing
        values = Vector{Float64}(undef, len)
        check(C.mills_path_coef_at, path.handle, lambda_of(path, lambda), values, len)
        return values
    end
    values = Matrix{Float64}(undef, len, C.mills_path_len(path.handle))
    for (step, column) in enumerate(eachcol(values))
        check(C.mills_path_coef, path.handle, step - 1, column, len)
    end
    return values
end

"A [`Table`](@ref) of the coefficients that are not 0 at `lambda`, which is as in [`coef`](@ref)."
selected(path::Path; lambda = :min)::Table =
    table_of(C.mills_path_selected, path.handle, lambda_of(path, lambda))

"""
    Mills.predict(path, data; lambda = :min, target, offset)

The mean, the probability or the hazard ratio of each row at `lambda`; or its `target = :index`.
With classes there is a column for each.
"""
function predict(path::Path, data = nothing; lambda = :min, target = nothing, given...)::Array
    keywords, each = Keywords(given), length(class_codes(path))
    rows = rows_for!(keywords, path.source, data; outcome = false)
    views = path_data(filter(pair -> pair.first in (:x, :offset), rows), path.labels)
    values = Matrix{Float64}(undef, max(each, 1), row_count(rows))
    at, name = lambda_of(path, lambda), target === nothing ? C_NULL : string(target)
    with_options(keywords) do call
        check(C.mills_path_predict, path.handle, views, at, name, values, length(values), call)
    end
    return with_missing(each == 0 ? vec(values) : permutedims(values))
end
