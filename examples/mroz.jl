# Married women's hours and wages in 1975 (Mroz 1987). Usage: julia mroz.jl tests/data/mroz.csv
using Mills

# A named tuple of columns is a table. With CSV.jl, `CSV.File(path)` serves as well.
header, lines... = split.(readlines(only(ARGS)), ',')
cell(text) = isempty(text) ? missing : parse(Float64, text)
mroz = (; (Symbol(name) => [cell(line[j]) for line in lines] for (j, name) in enumerate(header))...)

x = mroz[(:educ, :exper, :expersq)]
z = mroz[(:educ, :exper, :expersq, :nwifeinc, :age, :kidslt6, :kidsge6)]

hours = tobit(z, mroz.hours; lower = 0, vcov = :robust)
display(hours)
display(margins(hours; powers = (expersq = (:exper, 2),)))

wages = heckman(x, mroz.lwage, z, mroz.lfp; method = :twostep)
display(wages)
display(regression_table(ols(x, mroz.lwage), wages; titles = ["OLS", "Heckman"]))
