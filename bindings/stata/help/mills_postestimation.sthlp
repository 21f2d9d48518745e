{smcl}
{vieweralsosee "mills" "help mills"}{...}
{viewerjumpto "predict" "mills_postestimation##predict"}{...}
{viewerjumpto "mills margins" "mills_postestimation##margins"}{...}
{viewerjumpto "mills phtest" "mills_postestimation##phtest"}{...}
{title:Title}

{phang}
{bf:mills postestimation} {hline 2} What follows {helpb mills}

{pstd}
Use {helpb test}, {helpb lincom}, {helpb nlcom}, {helpb lrtest}, {helpb estat ic}, {helpb estimates} and the official {helpb margins} as usual.
See also {helpb mills_roc:mills roc}.


{marker predict}{...}
{title:predict}

{p 8 16 2}
{cmd:predict} {dtype} {c -(}{newvar} | {it:newvarlist} | {it:stub}{cmd:*}{c )-} {ifin} [{cmd:,} {it:statistic} {opt o:utcome(outcome)} {opt nooff:set} {opt asif}]

{synoptset 26}{...}
{p2col:After}Statistics, the default first{p_end}
{synoptline}
{synopt:{cmd:tobit}, {cmd:truncreg}, {cmd:intreg}}{cmd:xb stdp stdf pr(}{it:a}{cmd:,}{it:b}{cmd:) e(}{it:a}{cmd:,}{it:b}{cmd:) ystar(}{it:a}{cmd:,}{it:b}{cmd:)}{p_end}
{synopt:{cmd:heckman}}those, and {cmd:ycond yexpected mills nshazard psel xbsel stdpsel}{p_end}
{synopt:{cmd:heckprobit}}{cmd:pmargin p11 p10 p01 p00 pcond xb stdp psel xbsel stdpsel}{p_end}
{synopt:{cmd:etregress}}{cmd:xb stdp stdf cte yctrt ycntrt ptrt xbtrt stdptrt}{p_end}
{synopt:{cmd:switching}}{cmd:te tet teu xb0 xb1 y0trt y1trt y0ntrt y1ntrt ptrt xbtrt stdptrt}{p_end}
{synopt:probits and logits}{cmd:pr xb stdp}{p_end}
{synopt:{cmd:poisson}}{cmd:n ir xb stdp}{p_end}
{synopt:{cmd:regress}, {cmd:ivregress}}{cmd:xb residuals stdp stdf}{p_end}
{synopt:{cmd:stcox}}{cmd:hr xb stdp mgale deviance schoenfeld scaledsch}{p_end}
{synopt:{cmd:streg}}{cmd:median mean xb stdp}{p_end}
{synoptline}
{p2colreset}{...}

{pstd}
They mean what they do after the official command. {it:a} and {it:b} are numbers or variables, and a missing one is no limit.

{pstd}
After {cmd:switching}, {cmd:te} is {cmd:xb1} less {cmd:xb0}; {cmd:tet} and {cmd:teu} are the effect for someone who is treated, and who is not.
{cmd:y0trt} is the mean outcome in regime 0 of someone who is treated.

{pstd}
If {helpb stset} has an id, a Cox residual needs the option {opt part:ial}, and each record gets its own.

{pstd}
Where a variable predicts some outcomes perfectly, its coefficient is infinite but {cmd:e(b)} holds 0.
{cmd:predict} then gives the limit of the prediction, or a missing value outside {cmd:e(sample)}. {opt asif} uses the 0.


{marker margins}{...}
{title:mills margins}

{p 8 16 2}
{cmd:mills margins} [{it:factors}] {ifin} [{cmd:,} {it:options}]

{synoptset 26}{...}
{synopthdr}
{synoptline}
{synopt:{opt dydx(names)}}marginal effects; {cmd:*} means every variable{p_end}
{synopt:{opt eyex(names)}}elasticities{p_end}
{synopt:{opt eydx(names)}, {opt dyex(names)}}semi-elasticities{p_end}
{synopt:{opt pr:edict(statistic)}}the default is that of {cmd:predict}, for every outcome{p_end}
{synopt:{opt at(name=# ...)}}hold each variable at one value{p_end}
{synopt:{opt atmean:s}}evaluate at the means, and do not average{p_end}
{synopt:{opt l:evel(#)}}the confidence level{p_end}
{synoptline}
{p2colreset}{...}

{pstd}
This is the common part of {helpb margins}, with analytic derivatives. It stores {cmd:r(b)}, {cmd:r(table)} and {cmd:r(N)}.
It fits the model again on {cmd:e(sample)}, so the data must be as they were.
Every variable of an interaction needs its main effect, as {cmd:##} gives it.
After {cmd:switching}, {cmd:tet} and {cmd:teu} are averaged over their own group.


{marker phtest}{...}
{title:mills phtest}

{p 8 16 2}
{cmd:mills phtest} [{cmd:,} {opt log} | {opt km} | {opt rank}] [{opt d:etail}]

{pstd}
After {cmd:mills stcox}, this tests that no coefficient moves with time, or with its logarithm, its Kaplan-Meier transform or its rank.
It is the exact score test. {helpb stcox_diagnostics:estat phtest} approximates the variance of that test, so the two differ a little.
It stores {cmd:r(chi2)}, {cmd:r(df)} and {cmd:r(p)}, and each regressor's test in {cmd:r(phtest)}.
