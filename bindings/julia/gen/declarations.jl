# Writes src/C.jl from include/mills.h. `make header` runs it, and a test fails while it is stale.

const SCALARS = Dict(
    "void" => "Cvoid",
    "char" => "Cchar",
    "double" => "Float64",
    "size_t" => "Csize_t",
    "ptrdiff_t" => "Cptrdiff_t",
    "int32_t" => "Int32",
    "uint64_t" => "UInt64",
)

"The name and the Julia type in a C declaration such as `const double *x`."
function declared(text::AbstractString, aliases::Dict{String, String})::Pair{String, String}
    base, name = filter(!in(("const", "struct")), split(text, r"[\s*]+"; keepempty = false))
    type = get(aliases, base, base)
    for _ = 1:count(==('*'), text)
        type = type == "Cchar" ? "Cstring" : "Ptr{$type}"
    end
    return name => type
end

function wrapper(head::AbstractString, list::AbstractString, aliases::Dict{String, String})::String
    name, result = declared(head, aliases)
    parameters = [declared(text, aliases) for text in split(list, ',') if text != "void"]
    typed = join(("$name::$type" for (name, type) in parameters), ", ")
    call = endswith(typed, "::Ptr{Ptr{mills_error}}") ? "@long" : "@ccall"
    return "$name($(join(first.(parameters), ", "))) = $call library.$name($typed)::$result"
end

"The text of src/C.jl."
function declarations(header::String)::String
    code = replace(header, r"/\*.*?\*/"s => "")
    aliases = copy(SCALARS)
    merge!(aliases, Dict(m[1] => "Int32" for m in eachmatch(r"typedef int32_t (\w+);", code)))
    merge!(aliases, Dict(m[1] => "Ptr{Cvoid}" for m in eachmatch(r"\(\*(\w+)\)\(", code)))
    lines = ["# Written by gen/declarations.jl from mills.h. Run `make header`.", ""]
    for m in eachmatch(r"^#define (MILLS_\w+) (\d+)"m, code)
        push!(lines, "const $(m[1]) = Int32($(m[2]))")
    end
    push!(lines, "")
    for m in eachmatch(r"typedef struct (\w+) \w+;", code)
        push!(lines, "abstract type $(m[1]) end")
    end
    for m in eachmatch(r"typedef struct (\w+) \{(.*?);\s*\}"s, code)
        fields = ("    " * join(declared(text, aliases), "::") for text in split(m[2], ';'))
        push!(lines, "", "struct $(m[1])", fields..., "end")
    end
    push!(lines, "")
    for m in eachmatch(r"^([\w *]+\bmills_\w+)\(([^()]*)\);"m, code)
        push!(lines, wrapper(m[1], m[2], aliases))
    end
    return join(lines, '\n') * '\n'
end

const HEADER = joinpath(@__DIR__, "..", "..", "..", "include", "mills.h")
const DECLARATIONS = joinpath(@__DIR__, "..", "src", "C.jl")

if abspath(PROGRAM_FILE) == @__FILE__
    write(DECLARATIONS, declarations(read(HEADER, String)))
end
