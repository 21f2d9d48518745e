//! What only the Rust interface sets: the instruction set, and the sum across processes.

use std::sync::{Barrier, Mutex};
use std::thread;

use mills::{Data, Distribution, Fit, Limit, Matrix, Options};

use crate::harness::Estimator::{self, *};
use crate::harness::Problem;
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
fn processes_that_add_their_sums_get_the_whole_sample_fit() {
    for estimator in Estimator::those(|estimator| !estimator.has_classes() && estimator != Cox) {
        let problem = simulate::problem(estimator, 2, 40_000, 3);
        let (whole, barrier, buffers) =
            (problem.fit(), Barrier::new(3), Mutex::new(vec![Vec::new(); 3]));
        let rank = |(rank, rows): (usize, std::ops::Range<usize>)| {
            let all_reduce = |sums: &mut [f64]| {
                buffers.lock().unwrap()[rank] = sums.to_vec();
                barrier.wait();
                let all = buffers.lock().unwrap().clone();
                sums.iter_mut()
                    .enumerate()
                    .for_each(|(k, sum)| *sum = all.iter().map(|own| own[k]).sum());
                barrier.wait();
                true
            };
            fit(
                &problem.rows(rows),
                &Options { all_reduce: Some(&all_reduce), ..Options::default() },
            )
        };
        let fits: Vec<_> = thread::scope(|scope| {
            let shares = [0..0, 0..900, 900..40_000].into_iter().enumerate();
            let ranks: Vec<_> = shares.map(|share| scope.spawn(|| rank(share))).collect();
            ranks.into_iter().map(|rank| rank.join().unwrap()).collect()
        });
        for fit in fits {
            assert_eq!(fit.nobs(), whole.nobs);
            whole.matches(&(fit.coef().into(), fit.se().into()), 1e-7);
        }
    }
}
