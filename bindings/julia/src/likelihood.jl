# A Julia function as the likelihood.

"Copies what a caller's function returned into the library's buffer, by rows."
function store!(buffer::Ptr{Float64}, name::String, result, wanted::Dims)::Nothing
    result isa AbstractVecOrMat && size(result, 1) == wanted[1] && size(result, 2) == wanted[2] ||
        refuse("`$name` must return $(wanted[1]) rows of $(wanted[2]), not a $(summary(result))")
    unsafe_wrap(Array, buffer, reverse(wanted)) .= transpose(result)
    return nothing
end

function on_likelihood(
    user::Ptr{Cvoid},
    at::Ptr{Float64},
    len::Csize_t,
    loglik::Ptr{Float64},
    scores::Ptr{Float64},
    rows::Csize_t,
)::Int32
    return guarded(user) do call
        own, theta = call.likelihood, copy(unsafe_wrap(Array, at, len))
        try
            store!(loglik, "loglik", own.loglik(theta), (Int(rows), 1))
            scores == C_NULL || store!(scores, "scores", own.scores(theta), (Int(rows), Int(len)))
        catch failure
            failure isa DomainError || rethrow()
            fill!(unsafe_wrap(Array, loglik, rows), NaN)
            scores == C_NULL || fill!(unsafe_wrap(Array, scores, rows * len), NaN)
        end
    end
end

"""
    Mills.mle(loglik, start; scores, names, keywords...)

Maximises a likelihood from `start`. `loglik(θ)` returns a vector of each row's log-likelihood. NaN
or a `DomainError` marks a θ that is out of range. `scores(θ)`, if given, returns a matrix of each
row's derivatives. Weights, clusters and covariances apply as elsewhere.

    Mills.mle(θ -> log(θ[1]) .- θ[1] .* times, [1.0]; names = ["rate"])
"""
function mle(
    loglik,
    start::AbstractVector{<:Real};
    scores = nothing,
    names = nothing,
    given...,
)::Fit
    keywords, first = Keywords(given), loglik(Vector{Float64}(start))
    first isa AbstractVector ||
        refuse("`loglik` must return a vector with one number for each row, not a $(typeof(first))")
    warn = switch(:warn, pop!(keywords, :warn, true)) == 1
    pointer, owner = c_names(names === nothing ? nothing : one_each(:names, names, length(start)))
    signature = @cfunction(
        on_likelihood,
        Int32,
        (Ptr{Cvoid}, Ptr{Float64}, Csize_t, Ptr{Float64}, Ptr{Float64}, Csize_t)
    )
    handle = with_options(keywords) do call
        call.likelihood = (; loglik, scores)
        view = C.mills_likelihood(
            signature,
            pointer_from_objref(call),
            length(first),
            scores !== nothing,
            pointer,
        )
        make(C.mills_fit, C.mills_mle, View(Ref(view), owner), vector(:start, start), call)
    end
    fit = Fit(handle, Arrays(Rows()), Labels())
    warn && warn_of(fit)
    return fit
end
