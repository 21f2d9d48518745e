//! The table of estimators. A test that loops over it covers a new model once that has its lines
//! here.

use Estimator::*;

use crate::harness::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Estimator {
    Ols,
    Logit,
    Probit,
    Tobit,
    Truncreg,
    TwoStep,
    Heckman,
    Firth,
    Mlogit,
    Ologit,
    Oprobit,
    Poisson,
    Intreg,
    Iv,
    Heckprobit,
    Treatment,
    TreatmentTwoStep,
    TreatmentIv,
    Switching,
    SwitchingTwoStep,
    Cox,
    Weibull,
    Exponential,
    Lognormal,
    Loglogistic,
}

impl Estimator {
    #[rustfmt::skip]
    pub const ALL: [Self; 25] = [
        Ols, Logit, Probit, Tobit, Truncreg, TwoStep, Heckman, Firth, Mlogit, Ologit, Oprobit,
        Poisson, Intreg, Iv, Heckprobit, Treatment, TreatmentTwoStep, TreatmentIv, Switching, SwitchingTwoStep,
        Cox, Weibull, Exponential, Lognormal, Loglogistic,
    ];

    /// Those that a test holds for.
    pub fn those(wanted: impl Fn(Self) -> bool) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(move |&estimator| wanted(estimator))
    }

    /// Whether y is seen only where the indicator is 1.
    pub fn selects(self) -> bool {
        matches!(self, TwoStep | Heckman | Heckprobit)
    }

    pub fn treats(self) -> bool {
        matches!(self, Treatment | TreatmentTwoStep | TreatmentIv)
    }

    pub fn switches(self) -> bool {
        matches!(self, Switching | SwitchingTwoStep)
    }

    pub fn has_indicator(self) -> bool {
        self.selects() || self.treats() || self.switches()
    }

    pub fn is_ordered(self) -> bool {
        matches!(self, Ologit | Oprobit)
    }

    pub fn has_classes(self) -> bool {
        self.is_ordered() || self == Mlogit
    }

    pub fn is_timed(self) -> bool {
        matches!(self, Cox | Weibull | Exponential | Lognormal | Loglogistic)
    }

    pub fn is_binary(self) -> bool {
        matches!(self, Logit | Probit | Firth | Heckprobit)
    }

    /// Whether y has units.
    pub fn is_continuous(self) -> bool {
        !(self.has_classes() || self.is_timed() || self.is_binary() || self == Poisson)
    }

    /// Whether it has one equation, in which x can predict some rows perfectly.
    pub fn separates(self) -> bool {
        self == Cox || (self.is_likelihood() && !self.has_indicator() && self != Truncreg)
    }

    pub fn is_two_step(self) -> bool {
        matches!(self, TwoStep | TreatmentTwoStep | SwitchingTwoStep)
    }

    pub fn is_instrumented(self) -> bool {
        matches!(self, Iv | TreatmentIv)
    }

    /// Whether it maximises a likelihood that is a sum over rows, with no penalty, by climbing.
    pub fn is_likelihood(self) -> bool {
        !(self.is_two_step() || self.is_instrumented() || matches!(self, Ols | Firth | Cox))
    }

    fn method(self) -> mills_method {
        match self {
            TreatmentIv => MILLS_METHOD_IV,
            _ if self.is_two_step() => MILLS_METHOD_TWOSTEP,
            _ => MILLS_METHOD_ML,
        }
    }
}

impl Problem {
    pub fn run_with(&self, options: &mills_options) -> Result<Fitted, Failure> {
        let [y, x, s, z] = self.views();
        let (y, x, s, z) = (Some(&y.vector), Some(&x.matrix), Some(&s.vector), Some(&z.matrix));
        let d = self.layout.store(self.y.len(), &self.endogenous, &self.endogenous_names);
        let ends = [0, 1].map(|end| self.ends().map(|ends| self.layout.vector(&ends[end])));
        let ([a, b], [lower, upper]) = (ends.each_ref().map(view), self.limits);
        let event = self.layout.vector(&self.event);
        let aft = |law, fit: Option<&mut _>, e: Option<&mut _>| unsafe {
            mills_aft(y, Some(&event.vector), x, law, Some(options), fit, e)
        };
        let (o, method) = (Some(options), self.estimator.method());
        make(|fit, e| unsafe {
            match self.estimator {
                Cox => mills_cox(y, Some(&event.vector), x, o, fit, e),
                Weibull => aft(MILLS_DISTRIBUTION_WEIBULL, fit, e),
                Exponential => aft(MILLS_DISTRIBUTION_EXPONENTIAL, fit, e),
                Lognormal => aft(MILLS_DISTRIBUTION_LOGNORMAL, fit, e),
                Loglogistic => aft(MILLS_DISTRIBUTION_LOGLOGISTIC, fit, e),
                Ols => mills_ols(y, x, o, fit, e),
                Logit => mills_logit(y, x, o, fit, e),
                Probit => mills_probit(y, x, o, fit, e),
                Firth => mills_firth(y, x, o, fit, e),
                Mlogit => mills_mlogit(y, x, o, fit, e),
                Ologit => mills_ologit(y, x, o, fit, e),
                Oprobit => mills_oprobit(y, x, o, fit, e),
                Poisson => mills_poisson(y, x, o, fit, e),
                Tobit if a.is_some() => mills_tobit_varying(y, x, a, b, o, fit, e),
                Tobit => mills_tobit(y, x, lower, upper, o, fit, e),
                Truncreg if a.is_some() => mills_truncreg_varying(y, x, a, b, o, fit, e),
                Truncreg => mills_truncreg(y, x, lower, upper, o, fit, e),
                Intreg => mills_intreg(a.or(y), b.or(y), x, o, fit, e),
                Iv => mills_iv(y, x, Some(&d.matrix), z, o, fit, e),
                TwoStep | Heckman => mills_heckman(y, x, s, z, method, o, fit, e),
                Heckprobit => mills_heckprobit(y, x, s, z, o, fit, e),
                Treatment | TreatmentTwoStep | TreatmentIv => {
                    mills_treatment(y, x, s, z, method, o, fit, e)
                }
                Switching | SwitchingTwoStep => mills_switching(y, x, s, z, method, o, fit, e),
            }
        })
        .map(Fitted::new)
    }

    pub fn profile(&self, rho: Option<&[f64]>) -> Result<Table, Failure> {
        let ([y, x, s, z], rho) = (self.views(), rho.map(|rho| self.layout.vector(rho)));
        let (y, x, s, z) = (Some(&y.vector), Some(&x.matrix), Some(&s.vector), Some(&z.matrix));
        let profile = match self.estimator {
            Heckprobit => mills_heckprobit_profile,
            Treatment => mills_treatment_profile,
            Switching => mills_switching_profile,
            _ => mills_heckman_profile,
        };
        let mut options = mills_options_new();
        self.join(&mut options);
        make(|table, e| unsafe { profile(y, x, s, z, view(&rho), Some(&options), table, e) })
            .map(Table)
    }
}
