# Times one fit through C, C++ and Julia, and Julia's first fit. Usage: make bench-bindings
# ARGS=SEED
using Mills, Random

const ROWS, COLS, ROUNDS = 1_000_000, 20, 7
const TARGET = joinpath(dirname(@__DIR__), "target")

"Writes the matrix as the timers read it: 19 bytes that they skip, its shape, and its columns."
function save(path::String, data::Matrix{Float64})::Nothing
    open(file -> write(file, zeros(UInt8, 19), Int32.(size(data))..., data), path, "w")
    return nothing
end

"The best time that a timer reports, and its estimates."
function timed(language::String, work::String, path::String)::Tuple{Float64, Vector{Float64}}
    lines = readlines(`$TARGET/$language/benches/timer $work $path columns 0 0.5`)
    best, estimates = (parse.(Float64, split(line)[2:end]) for line in lines)
    return only(best), estimates
end

function compare(work::String, fit::Function, X::Matrix{Float64}, y::Vector{Float64})::Nothing
    path, best = tempname(), fill(Inf, 3)
    save(path, [y y X])
    expected = Mills.coef(fit(X, y))
    for _ = 1:ROUNDS
        (c, from_c), (cpp, from_cpp) = timed("c", work, path), timed("cpp", work, path)
        from_c == from_cpp == expected || error("the estimates of $work differ")
        # Like each run of a timer, each round has its arrays in new memory.
        X, y, julia, deadline = copy(X), copy(y), Inf, time() + 0.5
        while time() < deadline
            julia = min(julia, @elapsed fit(X, y))
        end
        best .= min.(best, (c, cpp, julia))
    end
    rm(path)
    ratios, bytes = round.(best[2:3] ./ best[1]; digits = 3), @allocated fit(X, y)
    milliseconds = round(1000 * best[1]; sigdigits = 3)
    return println(
        "| $work $(join(size(X), " × ")) | $milliseconds | $(join(ratios, " | ")) | $bytes |",
    )
end

function main(seed::Int)::Nothing
    println(
        "| Fit | C, ms | C++ / C | Julia / C | Bytes that Julia allocates |\n|---|---|---|---|---|",
    )
    for (rows, cols) in ((ROWS, COLS), (753, 8))
        random = Xoshiro(seed)
        X = randn(random, rows, cols) .+ randn(random, rows)
        latent = X * (randn(random, cols) ./ cols) .+ randn(random, rows)
        compare("ols", ols, X, latent)
        compare("probit", probit, X, Float64.(latent .> 0))
        compare("tobit", (X, y) -> tobit(X, y; lower = 0), X, max.(latent, 0))
    end
    script = "using Mills; Mills.coef(tobit(randn(753, 8), max.(randn(753), 0); lower = 0))"
    command = `$(Base.julia_cmd()) --startup-file=no --project=$(Base.active_project()) -e $script`
    seconds = round(minimum(@elapsed(run(command)) for _ = 1:3); digits = 2)
    return println("\nFrom starting Julia to its first estimates: $seconds s")
end

main(isempty(ARGS) ? 1 : parse(Int, only(ARGS)))
