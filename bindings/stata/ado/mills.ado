*! version 0.1.0
program mills
    version 15
    if replay() {
        mills_display `0'
        exit
    }
    gettoken subcommand rest : 0, parse(" ,")
    if "`subcommand'" == "margins" {
        Margins `rest'
    }
    else if "`subcommand'" == "phtest" {
        Phtest `rest'
    }
    else if "`subcommand'" == "roc" {
        Roc `rest'
    }
    else if "`subcommand'" == substr("generate", 1, max(1, strlen("`subcommand'"))) {
        Generate `rest'
    }
    else {
        mills_estimate `0'
    }
end

program Margins
    if "`e(cmd)'" != "mills" {
        error 301
    }
    if "`e(prefix)'" != "" {
        display as error "mills margins cannot use the covariance of `e(prefix)'; use margins"
        exit 321
    }
    syntax [anything(name=factors)] [if] [in] [, dydx(string) eyex(string) eydx(string) ///
        dyex(string) PRedict(string) at(string) ATMEANs Level(cilevel)]
    marksample touse, novarlist
    quietly replace `touse' = 0 if !e(sample)
    mills_run `touse' task(margins) `e(request)' levels(`factors') dydx(`dydx') eyex(`eyex') ///
        eydx(`eydx') dyex(`dyex') predict(`predict') at(`at') atmeans(`atmeans') level(`level')
end

program Phtest
    if "`e(cmd)'" != "mills" {
        error 301
    }
    syntax [, log km rank Detail]
    tempvar touse
    quietly generate byte `touse' = e(sample)
    mills_run `touse' task(phtest) `e(request)' transform(`log' `km' `rank') detail(`detail')
end

program Roc
    syntax [varlist(numeric ts default=none)] [if] [in] [fweight aweight pweight] [, Level(cilevel)]
    if "`varlist'" == "" {
        if "`e(cmd)'" != "mills" | !inlist("`e(subcmd)'", "probit", "logit") {
            error 301
        }
        if "`weight'" == "" {
            local weight `e(wtype)'
            local exp `"`e(wexp)'"'
        }
        tempvar index
        quietly _predict double `index' if e(sample), xb
        local varlist `e(depvar)' `index'
        local label xb
    }
    marksample touse
    if "`weight'" != "" {
        tempvar weights
        quietly generate double `weights' `exp' if `touse'
    }
    gettoken y scores : varlist
    mills_run `touse' task(roc) y(`y') scores(`scores') label(`label') weight(`weight') ///
        weights(`weights') level(`level')
end

program Generate
    syntax anything(name=assignment id="new variable = function" equalok) [if] [in]
    marksample touse, novarlist
    gettoken target function : assignment, parse("=")
    gettoken equals function : function, parse("=")
    if "`equals'" != "=" {
        error 198
    }
    local 0 `target'
    syntax newvarname
    tempvar values
    quietly generate double `values' = .
    mills_run `touse' task(generate) function(`function') into(`values')
    generate `typlist' `varlist' = `values'
end
