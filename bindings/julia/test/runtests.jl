using Logging, Mills, Mmap, Random, Serialization, SparseArrays, Test

include("support.jl")

const ECOSYSTEM =
    ("CategoricalArrays", "DataFrames", "GLM", "StatsAPI", "StatsBase", "StatsModels", "Tables")

@testset "Mills" begin
    for name in ("arrays", "calls", "after", "host")
        @testset "$name" include("$name.jl")
    end
    if isdir(DATA)
        @testset "reference" include("reference.jl")
        @testset "header" include("header.jl")
    else
        println("Skipped, for want of the repository: the reference cases and the header's tests.")
    end
    absent = filter(isnothing ∘ Base.find_package, ECOSYSTEM)
    if isempty(absent) && isdir(DATA)
        @testset "extensions" include("extensions.jl")
    else
        println("Skipped, for want of $(join(absent, ", ")): the extensions' tests.")
    end
end
