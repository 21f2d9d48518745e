*! version 0.1.0
* Renames the coefficient of a two-step etregress's hazard. The official margins would take
* lambda for a variable, so it runs this before and after its work.
program mills_stripe, eclass
    version 15
    args from to
    tempname b
    matrix `b' = e(b)
    local stripe : colfullnames `b'
    local stripe : subinstr local stripe "hazard:`from'" "hazard:`to'", word
    matrix colnames `b' = `stripe'
    ereturn repost b = `b', rename
end
