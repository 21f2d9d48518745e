# Lints the Julia code with the standard library alone, since Julia's own linters need its registry.
using Mills, SparseArrays, Test

const ROOT = dirname(@__DIR__)
const WIDTH = 100

is_broken(node)::Bool =
    node isa Expr && (node.head in (:error, :incomplete) || any(is_broken, node.args))

"The globals that a module's code names and nothing defines: misspellings, mostly."
function undefined(own::Module)::Vector{GlobalRef}
    found = GlobalRef[]
    visit(::Any) = nothing
    visit(node::Expr) = foreach(visit, node.args)
    visit(node::GlobalRef) = isdefined(node.mod, node.name) || push!(found, node)
    for name in filter(name -> isdefined(own, name), names(own; all = true))
        value = getglobal(own, name)
        is_closure = value isa Type && value <: Function
        value isa Function || is_closure || continue
        signature = Tuple{is_closure ? value : typeof(value), Vararg{Any}}
        for match in Base._methods_by_ftype(signature, -1, Base.get_world_counter())
            match.method.module === own && foreach(visit, Base.uncompressed_ast(match.method).code)
        end
    end
    return found
end

@testset "Julia lint" begin
    @test detect_ambiguities(Mills; recursive = true) == []
    @test detect_unbound_args(Mills; recursive = true) == []
    @test undefined(Mills) == []
    @test filter(name -> !haskey(Docs.meta(Mills), Docs.Binding(Mills, name)), names(Mills)) == []
    listed = readlines(Cmd(`git ls-files --cached --others --exclude-standard "*.jl"`; dir = ROOT))
    @testset "$name" for name in filter(!endswith("/C.jl"), listed)
        lines = readlines(joinpath(ROOT, name))
        @test !is_broken(Meta.parseall(join(lines, '\n')))
        is_untidy(line) =
            occursin(r"\t|\s$", line) || textwidth(line) > WIDTH && !startswith(line, '|')
        @test findall(is_untidy, lines) == []
    end
end
