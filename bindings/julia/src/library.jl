# The C interface as it stands in mills.h, and where its library is. The build step reads this too.
module C

using Libdl: Libdl

"The path of the library. `Mills.__init__` sets it."
library::String = ""

"A call that may take long, during which other threads may collect garbage."
macro long(call)
    return esc(VERSION >= v"1.12" ? :(@ccall gc_safe = true $call) : :(@ccall $call))
end

include("C.jl")

const FILE = (Sys.iswindows() ? "mills." : "libmills.") * Libdl.dlext

"Holds the path of the library that the build step chose, from its own folder."
const RECORD = normpath(@__DIR__, "..", "deps", "library.txt")

"The root of the repository, if the package lies in one."
const CHECKOUT = normpath(@__DIR__, "..", "..", "..")

"The names under which the system's loader may know an installed library."
installed()::Vector{String} =
    [Sys.isapple() ? "libmills.$MILLS_ABI_MAJOR.dylib" : "$FILE.$MILLS_ABI_MAJOR", FILE]

"Why the library at `path` cannot be used, or `nothing` if it can."
function fault(path::String)::Union{Nothing, String}
    handle = Libdl.dlopen(path; throw_error = false)
    handle === nothing && return "it is absent, or cannot be loaded"
    check = Libdl.dlsym(handle, :mills_check_abi; throw_error = false)
    check === nothing && return "it is not mills"
    status =
        @ccall $check(MILLS_ABI_MAJOR::Int32, MILLS_ABI_MINOR::Int32, C_NULL::Ptr{Cvoid})::Int32
    status == MILLS_OK && return nothing
    return "it lacks version $MILLS_ABI_MAJOR.$MILLS_ABI_MINOR of the interface"
end

"The full path of the first of `paths` that can be used, or `nothing`."
function usable(paths::Vector{String})::Union{Nothing, String}
    found = findfirst(isnothing ∘ fault, paths)
    return found === nothing ? nothing : abspath(Libdl.dlpath(paths[found]))
end

"""
The library that `MILLS_LIBRARY` names, or `nothing` if that is not set. No other stands in for it.
"""
function requested()::Union{Nothing, String}
    path = get(ENV, "MILLS_LIBRARY", "")
    isempty(path) && return nothing
    why = fault(path)
    why === nothing || error("MILLS_LIBRARY is $(repr(path)), but $why")
    return usable([path])
end

"The library to load: the one requested, the build step's, the checkout's, or the system's."
function locate()::String
    recorded = isfile(RECORD) ? [joinpath(dirname(RECORD), read(RECORD, String))] : String[]
    checkout = joinpath(CHECKOUT, "target", "release", FILE)
    return @something requested() usable([recorded; checkout; installed()]) error(
        "Mills found no library that it can use. Run `import Pkg; Pkg.build(\"Mills\")`, or set " *
        "MILLS_LIBRARY to the path of $FILE.",
    )
end

end
