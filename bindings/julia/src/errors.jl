"""
A failure that the library diagnosed. Its field `msg` names the cause. A malformed call throws
Julia's own `ArgumentError` instead.
"""
abstract type MillsError <: Exception end

Base.showerror(io::IO, error::MillsError) = print(io, nameof(typeof(error)), ": ", error.msg)

const EXCEPTIONS = Dict{Int32, Type}(C.MILLS_ERROR_ARGUMENT => ArgumentError)

for (name, status, meaning) in (
    (:DataError, C.MILLS_ERROR_DATA, "A value does not fit the model."),
    (:OptionError, C.MILLS_ERROR_OPTION, "The call cannot honour one of its keywords."),
    (:NoMaximumError, C.MILLS_ERROR_NO_MAXIMUM, "No finite estimate exists."),
    (:NotConvergedError, C.MILLS_ERROR_NOT_CONVERGED, "The search ended before the maximum."),
    (:NotIdentifiedError, C.MILLS_ERROR_NOT_IDENTIFIED, "Two parameters cannot be told apart."),
    (:CancelledError, C.MILLS_ERROR_CANCELLED, "The `progress` function returned `false`."),
    (:MemoryError, C.MILLS_ERROR_MEMORY, "An allocation failed."),
    (:TooLargeError, C.MILLS_ERROR_TOO_LARGE, "The problem is beyond a stated limit of size."),
    (:InternalError, C.MILLS_ERROR_INTERNAL, "A fault in mills. Please report it."),
    (:CallbackError, C.MILLS_ERROR_CALLBACK, "A function of the caller's gave a wrong result."),
)
    @eval begin
        @doc $meaning struct $name <: MillsError
            msg::String
        end
        EXCEPTIONS[$status] = $name
    end
end

refuse(message::String)::Union{} = throw(ArgumentError(message))

"Calls a function whose last parameter is the error, and throws that."
function check(f::F, arguments::Vararg{Any, N})::Nothing where {F, N}
    failure = Ref(Ptr{C.mills_error}(C_NULL))
    f(arguments..., failure) == C.MILLS_OK || throw(exception(failure[]))
    return nothing
end

function exception(failure::Ptr{C.mills_error})::Exception
    type = get(EXCEPTIONS, C.mills_error_status(failure), InternalError)
    message = unsafe_string(C.mills_error_message(failure))
    C.mills_error_free(failure)
    return type(message)
end

"Checks the status of a setter, which has no message of its own."
accept(status::Int32, name::Symbol)::Nothing =
    status == C.MILLS_OK ? nothing : refuse("`$name` is not valid")
