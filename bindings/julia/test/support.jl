# Small data whose fits R gives, and readers for the repository's files.

const DOSE = collect(1.0:8)
const BINARY = [0, 0, 1, 0, 1, 0, 1, 1]
const CENSORED = [0.0, 0, 1, 0, 3, 2, 5, 4]
const TOBIT_SLOPE = 0.968996

const ROOT = Mills.C.CHECKOUT
const DATA = joinpath(ROOT, "tests", "data")

near(value, expected; atol = 1.0e-6) =
    size(value) == size(expected) && all(isapprox.(value, expected; atol))

function read_csv(name)
    header, lines... = split.(readlines(joinpath(DATA, name)), ',')
    cell(text) = isempty(text) ? missing : parse(Float64, text)
    return Dict(Symbol(own) => [cell(line[j]) for line in lines] for (j, own) in enumerate(header))
end

function read_json(name)
    text = read(joinpath(DATA, name), String)
    tokens = reverse!([m.match for m in eachmatch(r"\"(?:[^\"\\]|\\.)*\"|[][{}]|[-+.\w]+", text)])
    function list(ending)
        items = []
        while last(tokens) != ending
            push!(items, value())
        end
        pop!(tokens)
        return items
    end
    function value()
        token = pop!(tokens)
        token == "[" && return identity.(list("]"))
        token == "{" && return Dict{String, Any}(Tuple.(Iterators.partition(list("}"), 2)))
        startswith(token, '"') && return String(chop(token; head = 1))
        return token == "null" ? nothing :
               token in ("true", "false") ? token == "true" : parse(Float64, token)
    end
    return value()
end

function selection_sample(rows = 500)
    random = Xoshiro(1)
    x, w, v = randn(random, rows), randn(random, rows), randn(random, rows)
    chosen = x .+ w .+ v .> 0
    return (; x, w, chosen, y = 1 .+ x .+ 0.5 .* v .+ randn(random, rows))
end

shown(value, mime = "text/plain") = repr(mime, value)
