{smcl}
{vieweralsosee "mills" "help mills"}{...}
{title:Title}

{phang}
{bf:mills generate} {hline 2} Normal and Mills functions that stay accurate in the tails


{title:Syntax}

{p 8 16 2}
{cmd:mills} {cmdab:g:enerate} {dtype} {newvar} {cmd:=} {it:function} {ifin}

{synoptset 38}{...}
{synopthdr:function}
{synoptline}
{synopt:{cmd:normalden(}{it:z}{cmd:)}}the standard normal density{p_end}
{synopt:{cmd:normal(}{it:z}{cmd:)}, {cmd:normaltail(}{it:z}{cmd:)}}its lower tail, and its upper one{p_end}
{synopt:{cmd:lnnormal(}{it:z}{cmd:)}}the logarithm of the lower tail{p_end}
{synopt:{cmd:invnormal(}{it:p}{cmd:)}}the quantile{p_end}
{synopt:{cmd:invmills(}{it:z}{cmd:)}}the density over the lower tail{p_end}
{synopt:{cmd:invmillsupper(}{it:z}{cmd:)}}the density over the upper tail{p_end}
{synopt:{cmd:binormal(}{it:h,k,rho}{cmd:)}, {cmd:lnbinormal(}{it:h,k,rho}{cmd:)}}the bivariate normal probability, and its logarithm{p_end}
{synopt:{cmd:truncmean(}{it:m,s,a,b}{cmd:)}, {cmd:truncvar(}{it:m,s,a,b}{cmd:)}}the moments between {it:a} and {it:b} of a normal with mean {it:m} and standard deviation {it:s}{p_end}
{synopt:{cmd:censmean(}{it:m,s,a,b}{cmd:)}}its mean when it is censored there{p_end}
{synopt:{cmd:incidentalmean(}{it:my,sy,mx,sx,rho,a}{cmd:)}}the mean of {it:y} given that {it:x} exceeds {it:a}{p_end}
{synoptline}
{p2colreset}{...}

{pstd}
Each argument is a variable or a number. A missing limit of {cmd:truncmean()}, {cmd:truncvar()} or {cmd:censmean()} is no limit.
Any other argument that is missing or out of range gives a missing value.


{title:Example}

{phang2}{cmd:. sysuse auto}{p_end}
{phang2}{cmd:. mills probit foreign mpg}{p_end}
{phang2}{cmd:. predict double index, xb}{p_end}
{phang2}{cmd:. mills generate double ratio = invmills(index)}{p_end}
