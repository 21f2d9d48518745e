*! version 0.1.0
* Prints the last estimates of mills. The plugin wrote the lines around the table.
program mills_display
    version 15
    if "`e(cmd)'" != "mills" {
        error 301
    }
    syntax [, Level(cilevel) or RRr IRr noHR TRatio noHEADer noTABle *]
    _get_diopts shown, `options'
    local asked `or' `rrr' `irr' `hr' `tratio'
    if !inlist("`asked'", "", "`e(ratio_option)'") {
        display as error "option `asked' not allowed"
        exit 198
    }
    if ("`asked'" != "") != ("`e(ratio_option)'" == "nohr") {
        local eform eform(`e(ratio_heading)')
    }

    display
    if "`header'" == "" {
        local lines `"`e(header)'"'
        foreach line of local lines {
            display "`line'"
        }
        display
    }
    if "`table'" == "" & "`e(V)'" == "matrix" {
        _coef_table, level(`level') `eform' `e(table_options)' `shown'
    }
    local lines `"`e(footer)'"'
    foreach line of local lines {
        display "`line'"
    }
end
