*! version 0.1.0
* predict after mills.
program mills_p
    version 15
    if "`e(cmd)'" != "mills" {
        error 301
    }
    syntax anything(name=names id="new variables") [if] [in] [, *]
    marksample touse, novarlist
    _stubstar2names `names', nvars(`e(predictions)') singleok
    local names `s(varlist)'
    local types `s(typlist)'
    foreach name of local names {
        tempvar values
        quietly generate double `values' = .
        local into `into' `values'
    }
    mills_run `touse' task(predict) `e(request)' statistic(`options') into(`into')

    local k 0
    foreach name of local names {
        local ++k
        local type : word `k' of `types'
        local values : word `k' of `into'
        generate `type' `name' = `values'
        label variable `name' "`r(label`k')'"
    }
end
