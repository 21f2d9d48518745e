# Compiles the usual calls ahead of time. Nothing is run, so the library is not needed yet.

let Vector64 = Vector{Float64}, Matrix64 = Matrix{Float64}, Viewed = View{C.mills_vector}
    precompile(regress, (Function, Any, Any, Keywords))
    precompile(limited, (Tuple, Any, Any, Keywords))
    precompile(columns, (Symbol, Matrix64, Nothing))
    precompile(columns, (Symbol, Matrix64, Vector{String}))
    precompile(regressors!, (Keywords, Any, Pair{Symbol, Vector64}))
    precompile(view_of, (Rows, Symbol, Labels))
    precompile(vector, (Symbol, Vector64))
    precompile(numbers, (Symbol, Matrix64))
    precompile(configure!, (Call, Keywords))
    precompile(warn_of, (Fit,))
    regression = (Viewed, View{C.mills_matrix})
    for (f, rest) in (
        C.mills_ols => (),
        C.mills_logit => (),
        C.mills_probit => (),
        C.mills_poisson => (),
        C.mills_tobit => (Float64, Float64),
    )
        precompile(compute, (Type{C.mills_fit}, typeof(f), Keywords, regression..., rest...))
    end
    for f in (coef, coefnames, stderror, vcov, coeftable, confint, margins, predict)
        precompile(f, (Fit,))
    end
end
precompile(sketch, (Vector{Float64},))
precompile(sketch, (Matrix{Float64},))
