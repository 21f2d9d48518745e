*! version 0.1.0
* mills_run TOUSE REQUEST: runs one task of the plugin, and returns its results in r().
* The plugin reads and sets this program's local macros, so every call is made from here.
program mills_run, rclass
    version 15
    gettoken touse request : 0

    plugin call mills_plugin, 0.1.0 plan
    foreach source of local sources {
        if substr("`source'", 1, 1) == "@" {
            tempvar made
            local parts : subinstr local source ":" " ", all
            Make `made' `touse' `parts'
            local variables `variables' `made'
        }
        else if strpos("`source'", ".") {
            tsrevar `source'
            local variables `variables' `r(varlist)'
        }
        else {
            local variables `variables' `source'
        }
    }

    plugin call mills_plugin `variables' if `touse', 0.1.0 size
    tempname b V values table estimates classes
    matrix `b' = J(1, `size_b', .)
    matrix `V' = J(`size_V', `size_V', .)
    matrix `values' = J(1, `size_values', .)
    matrix `table' = J(`size_rows', `size_columns', .)
    if "`e(cmd)'" == "mills" {
        matrix `estimates' = e(b)
    }
    if "`outcomes'" != "" & !strpos("`outcome'", ".") {
        matrix input `classes' = (`outcomes')
        _labels2eqnames `outcome', values(`classes')
        local equations `r(eqlist)'
    }

    plugin call mills_plugin `variables' if `touse', 0.1.0 run
    local k : word count `stripe'
    if `k' > 0 {
        matrix `b' = `b'[1..1, 1..`k']
        matrix colnames `b' = `stripe'
        matrix rownames `b' = y1
        return matrix b = `b'
    }
    if `has_V' {
        matrix `V' = `V'[1..`k', 1..`k']
        matrix colnames `V' = `stripe'
        matrix rownames `V' = `stripe'
        return matrix V = `V'
    }
    if "`table_name'" != "" {
        local rows : word count `table_rows'
        local columns : word count `table_columns'
        matrix `table' = `table'[1..`rows', 1..`columns']
        matrix rownames `table' = `table_rows'
        matrix colnames `table' = `table_columns'
        return matrix `table_name' = `table'
    }
    local place 0
    foreach name of local scalars {
        local ++place
        return scalar `name' = `values'[1, `place']
    }
    foreach name of local macros {
        return local `name' `"`macro_`name''"'
    }
    return local hidden `hidden'
end

* Makes a variable that the plugin asked for.
program Make
    args new touse kind first second third
    if "`kind'" == "@sample" {
        quietly generate byte `new' = e(sample)
    }
    else if "`kind'" == "@weight" {
        quietly generate double `new' `e(wexp)'
    }
    else if "`kind'" == "@index" {
        * xb or stdp; the number of an equation, where the first is the default; and perhaps nooffset.
        if `second' > 1 {
            local equation equation(#`second')
        }
        quietly _predict double `new' if `touse', `first' `equation' `third'
    }
    else if "`kind'" == "@held" {
        * The first index with a variable held at a value. The variable is put back whatever happens.
        tempvar kept
        quietly generate double `kept' = `first'
        nobreak {
            quietly replace `first' = `second'
            capture noisily quietly _predict double `new' if `touse', xb
            local rc = _rc
            quietly replace `first' = `kept'
        }
        exit `rc'
    }
    else {
        error 198
    }
end

capture program drop mills_plugin
program mills_plugin, plugin using("mills.plugin")
