# The normal distribution. A function takes numbers, or arrays, for which it is far faster than a
# broadcast. `missing` stays missing.

"The values, with `missing` wherever one of the `arguments` was."
function keeping_missing(values::Array{Float64}, arguments...)::Array
    any(own -> Missing <: eltype(own), arguments) || return values
    return ((value, given...) -> any(ismissing, given) ? missing : value).(values, arguments...)
end

function each(f::Function, x::AbstractArray, keywords::Keywords)::Array
    given = x isa Array{Float64} ? x : convert(Array, numbers(:x, x))
    values = given === x ? similar(x) : given
    with_options(call -> check(f, given, length(given), values, call), keywords)
    return keeping_missing(values, x)
end

"Each argument is a number, or an array of the one shape."
function each_set(f::Function, keywords::Keywords, arguments...)::Array
    shapes = unique(size(own) for own in arguments if own isa AbstractArray)
    length(shapes) == 1 || refuse("the arrays differ in shape")
    values = Array{Float64}(undef, only(shapes))
    views = map(own -> vector(:argument, own isa AbstractArray ? vec(own) : [own]), arguments)
    with_options(call -> check(f, views..., length(values), values, call), keywords)
    return keeping_missing(
        values,
        map(own -> own isa AbstractArray ? own : fill(own), arguments)...,
    )
end

for (name, scalar, array, meaning) in (
    (:normal_pdf, C.mills_normal_pdf, C.mills_normal_pdf_array, "The standard normal density."),
    (:normal_cdf, C.mills_normal_cdf, C.mills_normal_cdf_array, "P(Z < x)."),
    (:normal_tail, C.mills_normal_tail, C.mills_normal_tail_array, "P(Z > x)."),
    (:normal_logcdf, C.mills_normal_logcdf, C.mills_normal_logcdf_array, "log P(Z < x)."),
    (
        :normal_quantile,
        C.mills_normal_quantile,
        C.mills_normal_quantile_array,
        "The inverse of the cdf.",
    ),
    (:inverse_mills, C.mills_inverse_mills, C.mills_inverse_mills_array, "pdf(x) / cdf(x)."),
    (
        :inverse_mills_upper,
        C.mills_inverse_mills_upper,
        C.mills_inverse_mills_upper_array,
        "pdf(x) / (1 - cdf(x)).",
    ),
)
    @eval begin
        @doc $("    Mills.$name(x)\n\n$meaning `x` is a number or an array.") $name(
            x::Real,
        )::Float64 = $scalar(x)
        $name(::Missing)::Missing = missing
        $name(x::AbstractArray; keywords...)::Array = each($array, x, Keywords(keywords))
    end
end

const Argument = Union{Real, Missing, AbstractArray}
const LIMITED = (:mu, :sigma, :lower, :upper)

for (name, parameters, scalar, array, meaning) in (
    (
        :truncated_mean,
        LIMITED,
        C.mills_truncated_mean,
        C.mills_truncated_mean_array,
        "The mean of a normal between two limits.",
    ),
    (
        :truncated_variance,
        LIMITED,
        C.mills_truncated_variance,
        C.mills_truncated_variance_array,
        "The variance of a normal between two limits.",
    ),
    (
        :censored_mean,
        LIMITED,
        C.mills_censored_mean,
        C.mills_censored_mean_array,
        "The mean of a normal that is recorded as a limit when beyond it.",
    ),
    (
        :incidental_mean,
        (:mu_y, :sigma_y, :mu_x, :sigma_x, :rho, :a),
        C.mills_incidental_mean,
        C.mills_incidental_mean_array,
        "E[y | x > a] for correlated normals.",
    ),
)
    signature = "Mills.$name($(join(parameters, ", ")))"
    text = "    $signature\n\n$meaning Each argument is a number or an array."
    @eval @doc $text function $name($((:($own::Argument) for own in parameters)...); keywords...)
        given = ($(parameters...),)
        any(own -> own isa AbstractArray, given) &&
            return each_set($array, Keywords(keywords), given...)
        return any(ismissing, given) ? missing : $scalar(given...)
    end
end

"P(X < a, Y < b) for standard normals with correlation `rho`."
bivariate_cdf(a::Real, b::Real, rho::Real)::Float64 = C.mills_bivariate_cdf(a, b, rho)

"The logarithm of [`bivariate_cdf`](@ref), which keeps its accuracy in the tails."
bivariate_logcdf(a::Real, b::Real, rho::Real)::Float64 = C.mills_bivariate_logcdf(a, b, rho)
