# Terms as columns. Every row keeps its place: one that cannot be evaluated is NaN, which the
# library drops only where the model needs it.

"The columns of a table that a model reads."
const Variables = Dict{Symbol, AbstractVector}

terms_of(side::Tuple)::Vector{AbstractTerm} =
    reduce(vcat, map(terms_of, side); init = AbstractTerm[])
terms_of(side::MatrixTerm) = terms_of(side.terms)
terms_of(::Union{InterceptTerm, ConstantTerm}) = AbstractTerm[]
terms_of(term::AbstractTerm) = AbstractTerm[term]

"Whether a term reads other rows than its own, as `lag` does."
shifts(::AbstractTerm)::Bool = false
shifts(::StatsModels.LeadLagTerm) = true
shifts(term::FunctionTerm) = term.f in (StatsModels.lag, StatsModels.lead)
shifts(term::InteractionTerm) = any(shifts, term.terms)

variables_of(term::AbstractTerm)::Vector{Symbol} = termvars(term)
variables_of(term::StatsModels.LeadLagTerm) = variables_of(term.term)
variables_of(term::InteractionTerm) = mapreduce(variables_of, union, term.terms)
variables_of(terms::Vector{AbstractTerm}) = mapreduce(variables_of, union, terms; init = Symbol[])

"The variables that a term cannot do without on its own row."
needs(term::AbstractTerm)::Vector{Symbol} = shifts(term) ? Symbol[] : variables_of(term)
function needs(term::FunctionTerm)
    shifts(term) || term.f in (ismissing, coalesce) || return mapreduce(needs, union, term.args)
    return Symbol[]
end
needs(term::InteractionTerm) = mapreduce(needs, union, term.terms)

"The rows among `wanted` that have all that some terms need."
function complete(terms::Vector{AbstractTerm}, table::Variables, wanted::BitVector)::BitVector
    rows = copy(wanted)
    for name in mapreduce(needs, union, terms; init = Symbol[])
        rows .&= is_present.(table[name])
    end
    return rows
end

"""
Some rows of a column, with the narrowest type: numbers that allow `missing` would count as
categories.
"""
function narrowed(column::AbstractVector, rows::BitVector)::AbstractVector
    kept = all(rows) ? column : column[rows]
    return isconcretetype(eltype(kept)) ? kept : identity.(kept)
end

factors_of(::AbstractTerm) = ()
factors_of(term::CategoricalTerm) = (term,)
factors_of(term::InteractionTerm) = filter(own -> own isa CategoricalTerm, term.terms)

"The same term, but NaN wherever a function is given a value outside its domain."
forgiving(term::AbstractTerm) = term
forgiving(term::InteractionTerm) = InteractionTerm(map(forgiving, term.terms))
function forgiving(term::FunctionTerm)
    f = term.f
    safe(values...) =
        try
            f(values...)
        catch failure
            failure isa DomainError ? NaN : rethrow()
        end
    return f in (ismissing, coalesce) ? term :
           FunctionTerm(safe, map(forgiving, term.args), term.exorig)
end

"A term's values on some complete rows."
values_of(term::AbstractTerm, table::Variables, rows::BitVector)::AbstractArray =
    modelcols(term, (; (name => narrowed(table[name], rows) for name in variables_of(term))...))

names_of(term::AbstractTerm)::Vector{String} = vcat(coefnames(term))

"""
Writes a term's columns on the `wanted` rows, and NaN elsewhere and at a level that has no column.
Unless `strict`, a value outside a function's domain gives NaN too.
"""
function evaluate!(
    out::AbstractMatrix{Float64},
    term::AbstractTerm,
    table::Variables,
    wanted::BitVector,
    strict::Bool,
)::Nothing
    shifts(term) && return shift!(out, term, table)
    rows = complete(AbstractTerm[term], table, wanted)
    for factor in factors_of(term)
        rows .&= haskey.(Ref(factor.contrasts.invindex), table[factor.sym])
    end
    all(rows) || fill!(out, NaN)
    any(rows) || return nothing
    values = values_of(strict ? term : forgiving(term), table, rows)
    out[all(rows) ? (:) : rows, :] = Mills.numbers(Symbol(first(names_of(term))), values)
    return nothing
end

"The same for a term that [`shifts`](@ref), whose parts are evaluated on every row."
function shift!(
    out::AbstractMatrix{Float64},
    term::StatsModels.LeadLagTerm{T, F},
    table::Variables,
)::Nothing where {T, F}
    inner = evaluate(AbstractTerm[term.term], table, trues(size(out, 1)), false).values
    out .= F.instance(inner, term.nsteps; default = NaN)
    return nothing
end

function shift!(out::AbstractMatrix{Float64}, term::InteractionTerm, table::Variables)::Nothing
    parts = (
        evaluate(AbstractTerm[own], table, trues(size(out, 1)), false).values for own in term.terms
    )
    for (column, factors) in zip(eachcol(out), Iterators.product(eachcol.(parts)...))
        column .= .*(factors...)
    end
    return nothing
end

"The matrix of some terms."
function evaluate(
    terms::Vector{AbstractTerm},
    table::Variables,
    wanted::BitVector,
    strict::Bool,
)::Columns
    names = names_of.(terms)
    values, done = Matrix{Float64}(undef, length(wanted), sum(length, names; init = 0)), 0
    for (term, own) in zip(terms, names)
        isempty(own) ||
            evaluate!(view(values, :, done .+ eachindex(own)), term, table, wanted, strict)
        done += length(own)
    end
    return Columns(values, reduce(vcat, names; init = String[]))
end

"An outcome. A plain column stays as it is, so that it may hold labels."
outcome_of(term::Term, table::Variables, ::BitVector)::AbstractVector = table[term.sym]
outcome_of(term::AbstractTerm, table::Variables, wanted::BitVector)::AbstractVector =
    vec(evaluate(AbstractTerm[term], table, wanted, true).values)
