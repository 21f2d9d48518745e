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

"The rows among `wanted` that have every variable of some terms."
function complete(terms::Vector{AbstractTerm}, table::Variables, wanted::BitVector)::BitVector
    rows = copy(wanted)
    for name in variables_of(filter(!shifts, terms))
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

"Leaves out of `rows` those with a level that the fit has not seen. In new rows that is an error."
function drop_unseen!(
    rows::BitVector,
    factor::CategoricalTerm,
    column::AbstractVector,
    is_new::Bool,
)::Nothing
    for (row, level) in enumerate(column)
        if rows[row] && !haskey(factor.contrasts.invindex, level)
            is_new &&
                refuse("`$(factor.sym)` is $(repr(level)) in row $row, which the fit has not seen")
            rows[row] = false
        end
    end
    return nothing
end

"Writes a term's columns on the `wanted` rows, and NaN elsewhere."
function evaluate!(
    out::AbstractMatrix{Float64},
    term::AbstractTerm,
    table::Variables,
    wanted::BitVector,
    is_new::Bool,
)::Nothing
    rows = shifts(term) ? trues(length(wanted)) : complete(AbstractTerm[term], table, wanted)
    foreach(factor -> drop_unseen!(rows, factor, table[factor.sym], is_new), factors_of(term))
    all(rows) || fill!(out, NaN)
    any(rows) || return nothing
    values =
        modelcols(term, (; (name => narrowed(table[name], rows) for name in variables_of(term))...))
    out[all(rows) ? (:) : rows, :] = Mills.numbers(Symbol(first(names_of(term))), values)
    return nothing
end

names_of(term::AbstractTerm)::Vector{String} = vcat(coefnames(term))

"The matrix of some terms."
function evaluate(
    terms::Vector{AbstractTerm},
    table::Variables,
    wanted::BitVector,
    is_new::Bool,
)::Columns
    names = names_of.(terms)
    values, done = Matrix{Float64}(undef, length(wanted), sum(length, names; init = 0)), 0
    for (term, own) in zip(terms, names)
        isempty(own) ||
            evaluate!(view(values, :, done .+ eachindex(own)), term, table, wanted, is_new)
        done += length(own)
    end
    return Columns(values, reduce(vcat, names; init = String[]))
end

"An outcome. A plain column stays as it is, so that it may hold labels."
outcome_of(term::Term, table::Variables, ::BitVector)::AbstractVector = table[term.sym]
outcome_of(term::AbstractTerm, table::Variables, wanted::BitVector)::AbstractVector =
    vec(evaluate(AbstractTerm[term], table, wanted, false).values)
