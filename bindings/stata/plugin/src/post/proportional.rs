//! `mills phtest`: the score test that a Cox model's hazards are proportional.

use mills::{Options, Transform};

use super::Fitted;
use crate::data::Session;
use crate::failure::{Result, failure};
use crate::model::Command;
use crate::report::smcl::{self, count, fixed};
use crate::report::{Results, Size, Table};
use crate::request::{Request, choose};
use crate::task::Task;

/// See the module.
pub struct ProportionalHazards {
    fitted: Fitted,
    transform: (Transform, &'static str),
    /// Whether each regressor's test is printed too.
    is_detailed: bool,
}

impl ProportionalHazards {
    pub fn parse(request: &mut Request) -> Result<Self> {
        let fitted = Fitted::parse(request)?.unpenalized("mills phtest")?;
        if fitted.model.command != Command::Stcox {
            return Err(failure!(WrongEstimates, "`mills phtest` follows `mills stcox`"));
        }
        let transforms = [
            ("log", (Transform::Log, "Log(t)")),
            ("km", (Transform::KaplanMeier, "1 - Kaplan-Meier")),
            ("rank", (Transform::Rank, "Rank(t)")),
        ];
        let transform = match &request.list("transform")[..] {
            [] => (Transform::Identity, "Time"),
            [word] => choose("transform", word, &transforms)?,
            _ => return Err(failure!(Syntax, "only one of `log`, `km` and `rank` is allowed")),
        };
        Ok(Self { fitted, transform, is_detailed: request.flag("detail") })
    }
}

impl Task for ProportionalHazards {
    fn sources(&self) -> Vec<String> {
        self.fitted.sources()
    }

    fn size(&self, _: &Session) -> Result<Size> {
        Ok(Size { table: [self.fitted.model.x.len(), 3], ..Size::default() })
    }

    fn run(&self, session: &Session) -> Result<Results> {
        let (model, (frame, fit)) = (&self.fitted.model, self.fitted.refit(session, Vec::new())?);
        let (data, (transform, label), threads) =
            (model.data(&frame)?, self.transform, model.threads);
        let table = session.stoppable(|base| {
            fit.proportional_hazards_test(&data, transform, &Options { threads, ..base })
        })?;
        let figures =
            table.values().chunks(table.column_names().len()).map(|row| [row[0], row[1], row[3]]);
        let mut rows: Vec<_> = table.row_names().map(String::from).zip(figures).collect();
        let global = ("global test".into(), rows.pop().unwrap_or_default().1);

        let mut results = Results::default();
        ["chi2", "df", "p"]
            .into_iter()
            .zip(global.1)
            .for_each(|(name, value)| results.scalar(name, value));
        let cells = |(name, [chi2, df, p]): &(String, [f64; 3])| {
            (name.clone(), vec![fixed(*chi2, 2), count(*df), fixed(*p, 4)])
        };
        let shown: Vec<_> =
            rows.iter().filter(|_| self.is_detailed).chain([&global]).map(cells).collect();
        results.lines = vec![
            String::new(),
            "Score test of proportional hazards".into(),
            format!("Time: {{res}}{label}"),
        ];
        results.lines.extend(smcl::table(&["chi2", "df", "Prob>chi2"], &shown));
        let (rows, values): (_, Vec<_>) = rows.into_iter().unzip();
        let columns = ["chi2", "df", "p"].map(String::from).into();
        results.table = Some(Table { name: "phtest", rows, columns, values: values.concat() });
        Ok(results)
    }
}
