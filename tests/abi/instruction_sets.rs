//! What only the Rust interface sets: the instruction set.

use mills::{Data, Distribution, Fit, Limit, Matrix, Options, Processes};

use crate::harness::Estimator::{self, *};
use crate::harness::Problem;
use crate::ranks::cut;
use crate::simulate;

fn fit(problem: &Problem, options: &Options) -> Fit {
    let (n, x, z) = (problem.y.len(), problem.x.concat(), problem.z.concat());
    let data = Data::new(&problem.y[..], Matrix::column_major(&x, n, problem.x.len()).unwrap());
    let limited = data.clone().between(Limit::Fixed(problem.limits[0]), Limit::None);
    let selected = data
        .clone()
        .selected(&problem.selected[..], Matrix::column_major(&z, n, problem.z.len()).unwrap());
    let (endogenous, ends) = (problem.endogenous.concat(), problem.ends().unwrap_or_default());
    let instrumented = Data {
        endogenous: Matrix::column_major(&endogenous, n, problem.endogenous.len()).ok(),
        instruments: selected.z.clone(),
        ..data.clone()
    };
    let [lower, upper] = ends.each_ref().map(|end| Limit::PerRow(end[..].into()));
    let entry = problem.entry.as_ref().map(|entry| entry[..].into());
    let timed = Data { entry, ..data.clone().ending(&problem.event[..]) };
    let fit = match problem.estimator {
        Cox => mills::cox(&timed, options),
        Weibull => mills::aft(&timed, Distribution::Weibull, options),
        Exponential => mills::aft(&timed, Distribution::Exponential, options),
        Lognormal => mills::aft(&timed, Distribution::Lognormal, options),
        Loglogistic => mills::aft(&timed, Distribution::Loglogistic, options),
        Ols => mills::ols(&data, options),
        Logit => mills::logit(&data, options),
        Probit => mills::probit(&data, options),
        Firth => mills::firth(&data, options),
        Mlogit => mills::mlogit(&data, options),
        Ologit => mills::ologit(&data, options),
        Oprobit => mills::oprobit(&data, options),
        Poisson => mills::poisson(&data, options),
        Tobit => mills::tobit(&limited, options),
        Truncreg => mills::truncreg(&limited, options),
        Intreg => mills::intreg(&Data { y: None, lower, upper, ..data }, options),
        Iv => mills::iv(&instrumented, options),
        TwoStep => mills::heckman_twostep(&selected, options),
        Heckman => mills::heckman(&selected, options),
        Heckprobit => mills::heckprobit(&selected, options),
        Treatment => mills::treatment(&selected, options),
        TreatmentTwoStep => mills::treatment_twostep(&selected, options),
        TreatmentIv => mills::treatment_iv(&selected, options),
        Switching => mills::switching(&selected, options),
        SwitchingTwoStep => mills::switching_twostep(&selected, options),
    };
    fit.unwrap()
}

#[test]
fn every_instruction_set_gives_the_same_fit() {
    for estimator in Estimator::ALL {
        let problem = simulate::problem(estimator, 1, 1500, 10);
        for level in mills::simd_levels() {
            let other = fit(&problem, &Options { simd: Some(level), ..Options::default() });
            problem.fit().matches(&(other.coef().into(), other.se().into()), 1e-8);
        }
    }
}

#[test]
fn ranks_with_different_instruction_sets_get_the_same_bits() {
    let (levels, shares) = (Vec::from_iter(mills::simd_levels()), cut(&[0, 200, 400, 600]));
    for estimator in Estimator::those(|estimator| estimator != Cox) {
        let fits = simulate::problem(estimator, 2, 600, 3).shared(&shares, |own| {
            let (rank, simd) = (own.rank.as_ref().unwrap(), levels[own.number() % levels.len()]);
            let all_reduce = &|values: &mut [f64]| rank.all_reduce(values);
            let processes = Some(Processes { rank: rank.number, ranks: 3, all_reduce });
            fit(&own, &Options { processes, simd: Some(simd), ..Options::default() })
                .save()
                .unwrap()
        });
        assert!(fits.iter().all(|own| *own == fits[0]), "{estimator:?}");
    }
}
