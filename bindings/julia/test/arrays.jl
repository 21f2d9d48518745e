@testset "every kind of array gives the one fit" begin
    X = [DOSE BINARY]
    expected = Mills.coef(ols(X, CENSORED))
    padded = zeros(17, 5)
    padded[2:2:16, [2, 4]] = X
    in_place = (
        X,
        Matrix(X')',
        transpose(Matrix(X')),
        PermutedDimsArray(Matrix(X'), (2, 1)),
        view(padded, 2:2:16, 2:2:4),
        view(reverse(X; dims = 1), 8:-1:1, :),
        view(Matrix(padded')', 2:2:16, 2:2:4),
    )
    for given in in_place
        @test Mills.numbers(:x, given) === given
        @test Mills.coef(ols(given, CENSORED)) == expected
    end
    converted = (
        Int.(X),
        Float32.(X),
        Rational.(X),
        Matrix{Any}(X),
        Matrix{Union{Missing, Float64}}(X),
        sparse(X),
        view(X, collect(1:8), :),
        (dose = 1:8, binary = BitVector(BINARY)),
    )
    for given in converted
        @test Mills.coef(ols(given, CENSORED)) == expected
    end
    for y in (Int.(CENSORED), view([CENSORED DOSE]', 1, :), Vector{Union{Missing, Int}}(CENSORED))
        @test Mills.coef(ols(X, y)) == expected
    end
    @test Mills.coefnames(ols(converted[end], CENSORED)) == ["const", "dose", "binary"]
    @test Mills.coefnames(ols(X, CENSORED; names = (:α, "b c"))) == ["const", "α", "b c"]
    @test Mills.coef(ols(zeros(8, 0), DOSE)) ≈ [4.5]
end

@testset "a matrix is not copied" begin
    X = randn(Xoshiro(1), 100_000, 5)
    y = max.(0, X[:, 1] .+ randn(Xoshiro(2), 100_000))
    for given in (X, Matrix(X')', view(X, :, 1:2:5))
        tobit(given, y; lower = 0)
        @test (@allocated tobit(given, y; lower = 0)) < 50_000
    end
end

@testset "single precision meets its limit" begin
    @test near(Mills.coef(tobit(DOSE, Float32.(CENSORED .+ 0.1); lower = 0.1))[2], TOBIT_SLOPE)
end

@testset "missing values" begin
    fit = tobit([DOSE; missing; 3], [CENSORED; 1; NaN]; lower = 0)
    @test near(Mills.coef(fit)[2], TOBIT_SLOPE) && Mills.statistic(fit, :missing) == 2
    @test findall(ismissing, Mills.predict(fit)) == [9]
    @test findall(ismissing, Mills.residuals(fit)) == [9, 10]
    @test near(
        Mills.coef(intreg(DOSE, replace(CENSORED, 0.0 => missing), CENSORED))[2],
        TOBIT_SLOPE,
    )

    (; x, w, chosen, y) = selection_sample()
    fit = heckman(x, y, [x w], chosen)
    @test Mills.coef(heckman(ifelse.(chosen, x, missing), ifelse.(chosen, y, missing), [x w])) ==
          Mills.coef(fit)
    @test Mills.nobs(fit) == 500
end

@testset "labels of any type" begin
    groups = [1, 1, 2, 2, 3, 3, 4, 4]
    expected = Mills.stderror(ols(DOSE, CENSORED; clusters = groups))
    for clusters in (string.(groups), Symbol.(groups), groups .+ 2^60, tuple.(groups, 'a'))
        @test Mills.stderror(ols(DOSE, CENSORED; clusters)) ≈ expected
    end

    choice = ifelse.(BINARY .== 1, "bus", "car")
    fit = mlogit(DOSE, choice; base = "car")
    @test near(Mills.coef(fit)[2], 0.594084) && Mills.classes(fit) == ["bus", "car"]
    @test occursin("Classes: 1 = \"bus\", 2 = \"car\"", shown(fit))
    @test Mills.predict(fit)[:, 1] ==
          Mills.predict(fit; class = "bus") ≈
          Mills.predict(logit(DOSE, BINARY))
    @test Matrix(margins(fit; class = "bus")) ≈ Matrix(margins(logit(DOSE, BINARY)))
    @test_throws "choose a `class`" margins(fit)
    @test_throws "has not seen" mlogit(DOSE, choice; base = "train")
    @test_throws "no order of its own" ologit(DOSE, choice)

    curves = kaplan_meier(DOSE, trues(8), choice)
    @test curves.survival[curves.group .== "bus"] == [0.75, 0.5, 0.25, 0]
    @test occursin("car", shown(curves, "image/svg+xml"))
    stratified = cox([2, 1, 3, 1, 1, 2, 3, 2], DOSE, trues(8); strata = choice)
    @test Mills.curves(stratified, [1.0]; strata = ["car"]).time == DOSE[choice .== "car"]
end

@testset "rows in any order and any units" begin
    random = Xoshiro(3)
    for _ = 1:20
        order, scale = randperm(random, 8), 10.0^rand(random, -6:6)
        @test near(
            scale * Mills.coef(tobit(scale .* DOSE[order], CENSORED[order]; lower = 0))[2],
            TOBIT_SLOPE,
        )
    end
end

@testset "a sparse matrix gives the dense path" begin
    X = sprandn(Xoshiro(1), 200, 10, 0.3)
    y = X[:, 1] .+ randn(Xoshiro(2), 200)
    dense = elastic_net(Matrix(X), y; lambdas = [0.1, 0.01])
    for given in (X, SparseMatrixCSC{Float64, Int32}(X), SparseMatrixCSC{Real, UInt16}(X))
        path = elastic_net(given, y; lambdas = [0.1, 0.01])
        @test near(Mills.coef(path), Mills.coef(dense))
        @test near(Mills.predict(path; lambda = 0.05), Mills.predict(dense; lambda = 0.05))
    end
    @test near(
        Mills.coef(elastic_net(X, y, trues(200); lambdas = 0.01)),
        Mills.coef(elastic_net(Matrix(X), y, trues(200); lambdas = 0.01)),
    )
end
