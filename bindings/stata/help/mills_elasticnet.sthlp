{smcl}
{vieweralsosee "mills" "help mills"}{...}
{title:Title}

{phang}
{bf:mills elasticnet} {hline 2} The elastic net and the lasso, with cross-validation


{title:Syntax}

{p 8 16 2}
{cmd:mills} {c -(}{cmd:elasticnet} | {cmd:lasso}{c )-} {c -(}{cmd:linear} | {cmd:logit} | {cmd:poisson} | {cmd:mlogit}{c )-} {depvar} {indepvars} {ifin} [{it:weight}] [{cmd:,} {it:options}]

{p 8 16 2}
{cmd:mills} {c -(}{cmd:elasticnet} | {cmd:lasso}{c )-} {cmd:cox} {varlist} {ifin} [{cmd:,} {it:options}]

{synoptset 22}{...}
{synopthdr}
{synoptline}
{synopt:{opt alp:ha(#)}}1 is the lasso and 0 the ridge; the default of {cmd:elasticnet} is 0.5{p_end}
{synopt:{opth alw:ays(varlist)}}regressors that have no penalty{p_end}
{synopt:{opt grid(#)}}the number of lambdas; the default is 100{p_end}
{synopt:{opt rat:io(#)}}the last lambda over the first{p_end}
{synopt:{opth lambda:s(numlist)}}the lambdas themselves{p_end}
{synopt:{opt nostand:ardize}}penalize the coefficients in the variables' own units{p_end}
{synopt:{opt folds(#)}}the number of folds; the default is 10{p_end}
{synopt:{opt rseed(#)}}the seed that draws them; by default it is drawn from Stata's generator{p_end}
{synopt:{opth foldvar(varname)}}each observation's fold{p_end}
{synopt:{opt meas:ure(name)}}{cmd:deviance}, the default; {cmd:mse}, {cmd:misclassification}, {cmd:auc} or {cmd:concordance}{p_end}
{synopt:{opt serule}}select the largest lambda within one standard error of the best{p_end}
{synopt:{opt nocv}}select the last lambda, without cross-validation{p_end}
{synoptline}
{p2colreset}{...}
{p 4 6 2}
{opt noconstant}, {opt offset()}, {opt exposure()}, {opt efron}, {opt strata()} and {opt threads()} are as in {helpb mills}.{p_end}


{title:Description}

{pstd}
The penalty and the grid are those of glmnet for R, so the lambdas are not those of the official {cmd:elasticnet}.
The base level of a factor is left out; write {cmd:ibn.} to offer every level.

{pstd}
{cmd:e(b)} holds the penalized coefficients at {cmd:e(lambda_sel)}, in the variables' own units. There are no standard errors.
{cmd:e(path)} has a row for each lambda. {helpb mills_postestimation:predict} uses {cmd:e(b)}.


{title:Example}

{phang2}{cmd:. sysuse auto}{p_end}
{phang2}{cmd:. mills lasso linear price mpg weight length turn displacement, rseed(1)}{p_end}
{phang2}{cmd:. predict fitted}{p_end}
