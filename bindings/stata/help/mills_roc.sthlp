{smcl}
{vieweralsosee "mills" "help mills"}{...}
{title:Title}

{phang}
{bf:mills roc} {hline 2} The area under a ROC curve


{title:Syntax}

{p 8 16 2}
{cmd:mills roc} [{it:outcome} {it:score} [{it:score2}]] {ifin} [{it:weight}] [{cmd:,} {opt l:evel(#)}]

{p 4 6 2}
{cmd:fweight}s, {cmd:aweight}s and {cmd:pweight}s are allowed.{p_end}


{title:Description}

{pstd}
Any outcome but 0 is a case, and a higher score points to one. The area has DeLong's standard error, as in {helpb roctab}.
Two scores are compared by DeLong's test, as in {helpb roccomp}.
With no variables it follows {cmd:mills logit} or {cmd:mills probit}, and scores by the linear prediction.

{pstd}
It stores {cmd:r(N)}, {cmd:r(area)}, {cmd:r(se)}, {cmd:r(lb)} and {cmd:r(ub)}.
{cmd:r(cutoff)} is the score with the greatest sum of {cmd:r(sensitivity)} and {cmd:r(specificity)}.
The results of a second score end in 2, and the test is in {cmd:r(chi2)} and {cmd:r(p)}.


{title:Example}

{phang2}{cmd:. sysuse auto}{p_end}
{phang2}{cmd:. mills roc foreign mpg gear_ratio}{p_end}
