# Julia code that the library calls. No exception may pass through the library's frames, so Ctrl-C
# is deferred during a call and let in only here, where it is caught, kept, and thrown afterwards.

"What a `progress` function is told."
struct Progress
    "`:reading`, `:maximising`, `:searching` or `:validating`."
    stage::Symbol
    "The passes over the rows that are complete."
    passes::Int
    "How much of the current pass is done, from 0 to 1."
    fraction::Float64
    "The last log-likelihood, or NaN."
    loglik::Float64
end

"The state of one call: its options, what they borrow, and its callbacks."
mutable struct Call
    const options::Ptr{C.mills_options}
    const borrowed::Vector{Any}
    progress::Any
    all_reduce::Any
    likelihood::Any
    thrown::Any
end

Base.unsafe_convert(::Type{Ptr{C.mills_options}}, call::Call) = call.options

"Runs the body of a callback, and gives its status for C."
function guarded(body::F, user::Ptr{Cvoid})::Int32 where {F}
    call = unsafe_pointer_to_objref(user)::Call
    try
        return reenable_sigint(() -> body(call)) === false
    catch thrown
        call.thrown = something(call.thrown, thrown)
        return 1
    end
end

function on_progress(user::Ptr{Cvoid}, pointer::Ptr{C.mills_progress})::Int32
    return guarded(user) do call
        call.progress === nothing && return true
        state = unsafe_load(pointer)
        call.progress(Progress(STAGES[state.stage], state.passes, state.fraction, state.loglik))
    end
end

function on_all_reduce(user::Ptr{Cvoid}, pointer::Ptr{Float64}, len::Csize_t)::Int32
    # An interrupt here would leave the other processes waiting. The progress callback takes it.
    call = unsafe_pointer_to_objref(user)::Call
    try
        shared = unsafe_wrap(Array, pointer, len)
        values = copy(shared)
        call.all_reduce(values)
        copyto!(shared, values)
        return 0
    catch thrown
        call.thrown = something(call.thrown, thrown)
        return 1
    end
end

"A progress bar, which appears once a call has run for `delay` seconds."
Base.@kwdef mutable struct Bar
    const io::IO = stderr
    const delay::Float64 = 1.0
    next::Float64 = time() + delay
    shown::Bool = false
end

function (bar::Bar)(state::Progress)::Nothing
    time() < bar.next && return nothing
    bar.next, bar.shown = time() + 0.1, true
    filled = rpad("█"^round(Int, 20 * state.fraction), 20, '░')
    loglik = isnan(state.loglik) ? "" : "  log-likelihood $(round(state.loglik; digits = 3))"
    return print(bar.io, "\r$filled $(state.stage), pass $(state.passes + 1)$loglik\e[K")
end

erase(bar::Bar)::Nothing = bar.shown ? print(bar.io, "\r\e[K") : nothing
erase(::Any)::Nothing = nothing
