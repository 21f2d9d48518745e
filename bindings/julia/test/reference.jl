# The repository's reference cases, whose values come from R, gretl and statsmodels.

# The arrays and the keywords of a case.
function inputs(case)
    table = read_csv(case["data"])
    column(name::String) = table[Symbol(name)]
    column(names::Vector) = (; (Symbol(name) => column(name) for name in names)...)
    roles = Dict(Symbol(role) => column(names) for (role, names) in case["columns"])
    keywords = Dict{Symbol, Any}(
        Symbol(name) => value for (name, value) in merge(case["args"], case["options"])
    )
    for (name, keyword) in (:weights => :weights, :offset => :offset, :cluster => :clusters)
        haskey(keywords, name) && (keywords[keyword] = column(pop!(keywords, name)))
    end
    merge!(keywords, filter(pair -> pair.first in (:entry, :strata), roles))
    order = (
        :x,
        :y,
        :lower,
        :upper,
        :time,
        :event,
        :score,
        :endogenous,
        :instruments,
        :z,
        :selected,
        :treated,
    )
    return [roles[role] for role in order if haskey(roles, role)], keywords, column
end

agrees(values, expected) = isapprox(values, Float64.(expected); rtol = 1.0e-6)

function check_estimates(fit, expected)
    @test near(Mills.coef(fit) ./ expected["se"], expected["coef"] ./ expected["se"]; atol = 1.0e-5)
    @test near(Mills.stderror(fit) ./ expected["se"], ones(length(expected["se"])))
    @test Mills.nobs(fit) == expected["nobs"]
    return expected["loglik"] === nothing ||
           @test agrees(Mills.loglikelihood(fit), expected["loglik"])
end

function check_extras(fit, expected)
    for own in get(expected, "margins", ())
        changes = [name => (0, 1) for name in own["discrete"]]
        table = margins(
            fit;
            target = own["target"],
            class = get(own, "class", nothing),
            at_means = own["kind"] == "at_means",
            changes,
        )
        @test agrees([table[name, :estimate] for name in own["variables"]], own["effect"])
        @test agrees([table[name, :se] for name in own["variables"]], own["se"])
    end
    haskey(expected, "durbin_watson") &&
        @test agrees(Mills.diagnostics(fit)["durbin_watson", :statistic], expected["durbin_watson"])
    haskey(expected, "zph") || return
    @test agrees(Mills.ph_test(fit).statistic, expected["zph"]["chisq"])
    @test agrees(Mills.concordance(fit)["concordance"], expected["concordance"]["value"])
    curve = expected["curve"]
    return @test agrees(
        Mills.curves(fit, permutedims(curve["x"]); horizons = curve["time"]).survival,
        curve["survival"],
    )
end

@testset "$(case["id"])" for case in read_json("cases.json")
    arrays, keywords, _ = inputs(case)
    estimator, expected = getproperty(Mills, Symbol(case["estimator"])), case["expected"]
    fit = estimator(arrays...; warn = false, keywords...)
    check_estimates(fit, expected)
    check_extras(fit, expected)
    if haskey(expected, "rho_profile")
        rho = Mills.coef(fit)[(end - (estimator === switching)):end]
        given = filter(pair -> !(pair.first in (:method, :vcov)), keywords)
        @test agrees(
            maximum(Mills.rho_profile(estimator, arrays...; rho, given...).loglik),
            expected["loglik"],
        )
    end
    estimator === treatment &&
        @test Mills.effects(fit)["ate", :estimate] ≈ Mills.coeftable(fit)["treated", :estimate]
end

@testset "$(case["id"])" for case in read_json("paths.json")
    arrays, keywords, column = inputs(case)
    expected = case["expected"]
    if case["estimator"] == "roc"
        roc = roc_curve(arrays...)
        @test agrees([Mills.auc(roc), Mills.auc_se(roc)], [expected["coef"]; expected["se"]])
        @test agrees(
            Mills.roc_test(arrays..., column(expected["paired"]["score"]))["difference", :p],
            expected["paired"]["p"],
        )
        continue
    end
    keywords[:family] == "cox" && delete!(keywords, :family)
    cv = get(expected, "cv", nothing)
    path = elastic_net(
        arrays...;
        lambdas = expected["lambda"],
        folds = cv === nothing ? nothing : column(cv["fold"]),
        keywords...,
    )
    @test isapprox(
        Mills.coef(path)[:, Int.(expected["path"]["positions"]) .+ 1],
        stack(expected["path"]["coef"]);
        rtol = 1.0e-5,
    )
    cv === nothing && continue
    @test isapprox(Mills.steps(path).cv, cv["cvm"]; rtol = 1.0e-5)
    @test Mills.coef(path; lambda = :one_se) ≈ Mills.coef(path; lambda = cv["lambda_1se"])
    @test Mills.selected(path).estimate ≈
          filter(!iszero, Mills.coef(path; lambda = cv["lambda_min"]))
    @test size(Mills.predict(path)) ==
          (expected["nobs"], (isempty(Mills.classes(path)) ? () : length(Mills.classes(path)))...)
end
