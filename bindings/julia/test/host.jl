round_trip(value) = deserialize(IOBuffer(take!(let io = IOBuffer();
    serialize(io, value);
    io
end)))

# Runs a script in another Julia, and returns whether it succeeded and what it printed.
function run_julia(arguments...; environment = ())
    command = `$(Base.julia_cmd()) --startup-file=no --project=$(Base.active_project()) $arguments`
    output = IOBuffer()
    succeeded = success(pipeline(addenv(command, environment...); stdout = output, stderr = output))
    return succeeded, String(take!(output))
end

@testset "results survive copying and collection" begin
    make() =
        (tobit(copy(DOSE), copy(CENSORED); lower = 0), elastic_net(DOSE, CENSORED; lambdas = 0.1))
    expected = make()
    for copier in (deepcopy, round_trip)
        fit, path = copier(make())
        table = copier(margins(fit))
        GC.gc()
        @test shown(fit) == shown(expected[1]) && Mills.predict(fit) == Mills.predict(expected[1])
        @test Mills.coef(path) == Mills.coef(expected[2])
        @test shown(table) == shown(margins(expected[1]))
    end
    @test Mills.auc(deepcopy(roc_curve(BINARY, DOSE))) == 13 / 16
    @test_throws "computed again" Mills.auc(round_trip(roc_curve(BINARY, DOSE)))

    file = tempname()
    Mills.save(file, expected[1])
    @test Mills.predict(Mills.load(file), DOSE) == Mills.predict(expected[1])
    @test_throws "holds no rows" Mills.predict(Mills.load(file))
    Mills.save(file, expected[2])
    @test Mills.coef(Mills.load(file, Mills.Path)) == Mills.coef(expected[2])
    @test_throws Mills.DataError Mills.load(IOBuffer("{}"))
end

@testset "converted arrays outlive a collection during the call" begin
    function churn(_)
        GC.gc(false)
        return [fill(-1.0, 8) for _ = 1:1000]
    end
    fit = tobit(
        1:8,
        Int.(CENSORED);
        lower = 0,
        names = [:dose],
        weights = trues(8),
        weight_kind = :frequency,
        progress = churn,
    )
    @test near(Mills.coeftable(fit)["dose", :estimate], TOBIT_SLOPE)
end

@testset "tasks fit at once, and their callbacks may yield" begin
    X = randn(Xoshiro(1), 100_000, 8)
    y = X[:, 1] .> randn(Xoshiro(2), 100_000)
    tasks = [Threads.@spawn Mills.coef(probit(X, y; progress = _ -> sleep(0.001))) for _ = 1:8]
    @test all(==(Mills.coef(probit(X, y))), fetch.(tasks))
end

@testset "progress" begin
    seen = Mills.Progress[]
    logit(DOSE, BINARY; progress = state -> push!(seen, state))
    @test first(seen).stage == :reading && last(seen).stage == :maximising
    @test_throws Mills.CancelledError logit(DOSE, BINARY; progress = state -> state.passes < 2)
    @test_throws KeyError(:mine) logit(DOSE, BINARY; progress = _ -> throw(KeyError(:mine)))
    screen = IOBuffer()
    logit(DOSE, BINARY; progress = Mills.Bar(io = screen, delay = 0))
    @test occursin(r"^\r░+ reading, pass 1.*\r\e\[K$"s, String(take!(screen)))
end

Sys.isunix() && @testset "Ctrl-C ends a long fit, and leaves Julia working" begin
    script = """
    using Mills
    Base.exit_on_sigint(false)
    X, y = randn(2000, 1000), randn(2000)
    slow(X) = elastic_net(X, y; lambda_ratio = 1e-9, folds = 2000, warn = false)
    slow(X[:, 1:1])
    run(`sh -c "sleep 0.5; kill -INT \$(getpid())"`; wait = false)
    try slow(X) catch failure; println(typeof(failure)) end
    println(Mills.nobs(ols(1:4, [1, 3, 2, 5])))
    """
    @test run_julia("-e", script) == (true, "InterruptException\n4\n")
end

@testset "processes share a fit" begin
    halves, channels = (1:3, 4:8), (Channel{Vector{Float64}}(1), Channel{Vector{Float64}}(1))
    function share(rank)
        all_reduce!(values) =
            (put!(channels[2 - rank], copy(values)); values .+= take!(channels[rank + 1]))
        rows = halves[rank + 1]
        return Mills.coef(
            tobit(DOSE[rows], CENSORED[rows]; lower = 0, processes = (rank, 2, all_reduce!)),
        )[2]
    end
    @test near(fetch.([@async share(rank) for rank = 0:1]), [TOBIT_SLOPE, TOBIT_SLOPE])
    @test_throws "must be numbers" ols(
        DOSE,
        CENSORED;
        clusters = string.(BINARY),
        processes = (0, 1, identity),
    )
    @test_throws KeyError(:mine) ols(
        DOSE,
        CENSORED;
        processes = (0, 1, _ -> throw(KeyError(:mine))),
    )
end

@testset "the library is checked when the package is loaded" begin
    @test Mills.version() == pkgversion(Mills)
    succeeded, output = run_julia("-e", "using Mills"; environment = ("MILLS_LIBRARY" => "absent",))
    @test !succeeded && occursin("MILLS_LIBRARY is \"absent\"", output)
end

isdir(DATA) && @testset "the example of a mapped file" begin
    succeeded, output = run_julia(joinpath(ROOT, "examples", "mapped.jl"), tempname(), "200000")
    @test succeeded && occursin(r"^a +(2\.0|1\.9)"m, output)
end
