# A Tobit on a file that may be larger than memory. Usage: julia mapped.jl FILE ROWS
using Mills, Mmap

path, rows = ARGS[1], parse(Int, ARGS[2])

# Each record is y and three regressors. Records follow one another, so every pass is sequential.
open(path, "w") do file
    for _ = 1:rows
        a, b, c = randn(), randn(), randn()
        write(file, max(0.0, 1 + 2a - b + randn()), a, b, c)
    end
end

records = mmap(path, Matrix{Float64}, (4, rows))'
y, X = view(records, :, 1), view(records, :, 2:4)   # views, which mills reads in place
fit = tobit(X, y; lower = 0, names = [:a, :b, :c], vcov = :robust)
display(fit)
display(margins(fit))
