# The library knows classes, groups, strata, clusters and folds as numbers. Other labels are
# numbered from 1 in their sorted order.

"The labels of each role that has any but numbers."
const Labels = Dict{Symbol, AbstractVector}

"Whether a label is its own number. Identifiers beyond 2^53 would run together as Float64."
is_own_code(label)::Bool = ismissing(label) || label isa AbstractFloat
is_own_code(label::Integer)::Bool = -2^53 <= label <= 2^53

"The sorted labels among `values`, or `nothing` if they serve as they are."
function levels_of(values::AbstractVector)::Union{Nothing, AbstractVector}
    return all(is_own_code, values) ? nothing : sort!(collect(unique(skipmissing(values))))
end

levels_of(::Any) = nothing

"The labels of one role, if it has any."
function labels_of(role::Symbol, @nospecialize(values))::Labels
    levels = levels_of(values)
    return levels === nothing ? Labels() : Labels(role => levels)
end

"The number of each label."
function encode(role::Symbol, values::AbstractVector, levels::AbstractVector)::Vector{Float64}
    codes = Dict(level => Float64(code) for (code, level) in enumerate(levels))
    unknown(value) = refuse("`$role` holds $(repr(value)), which the fit has not seen")
    return [ismissing(value) ? NaN : get(() -> unknown(value), codes, value) for value in values]
end

encode(role::Symbol, label, levels::AbstractVector) = only(encode(role, [label], levels))
encode(::Symbol, values, ::Nothing) = values

"The label of each number."
decode(codes::AbstractVector{Float64}, levels::AbstractVector)::AbstractVector =
    [isnan(code) ? missing : levels[Int(code)] for code in codes]
decode(codes::AbstractVector{Float64}, ::Nothing) = codes

"A line that says what the numbers in a printed table stand for."
function legend(name::String, levels::AbstractVector)::String
    shown = ("$code = $(repr(string(level)))" for (code, level) in zip(1:30, levels))
    return "$name: $(join(shown, ", "))$(length(levels) > 30 ? ", …" : "")\n"
end
