//! Fits and tables, read back through the C entry points.

use std::ffi::CString;

use crate::harness::*;

pub struct Fitted {
    pub handle: Box<mills_fit>,
    pub coef: Vec<f64>,
    pub se: Vec<f64>,
    pub vcov: Vec<f64>,
    pub gradient: Vec<f64>,
    pub loglik: f64,
    pub nobs: f64,
}

type TableOf = extern "C" fn(
    Option<&mills_fit>,
    Option<&mut *mut mills_table>,
    Option<&mut *mut mills_error>,
) -> mills_status;

impl Fitted {
    pub fn new(handle: Box<mills_fit>) -> Self {
        let (fit, len) = (Some(&*handle), mills_fit_len(Some(&handle)));
        let read = |values, len| unsafe { std::slice::from_raw_parts(values, len) }.to_vec();
        Self {
            coef: read(mills_fit_coef(fit), len),
            se: read(mills_fit_se(fit), len),
            vcov: read(mills_fit_vcov(fit), len * len),
            gradient: read(mills_fit_gradient(fit), len),
            loglik: mills_fit_loglik(fit),
            nobs: mills_fit_nobs(fit),
            handle,
        }
    }

    pub fn names(&self) -> Vec<String> {
        (0..self.coef.len()).map(|k| string(mills_fit_name(Some(&self.handle), k))).collect()
    }

    /// The first parameter with this name, after any prefix.
    pub fn position(&self, name: &str) -> usize {
        self.names().iter().position(|own| own.rsplit(':').next() == Some(name)).unwrap()
    }

    pub fn states(&self) -> Vec<mills_state> {
        (0..self.coef.len()).map(|k| mills_fit_state(Some(&self.handle), k)).collect()
    }

    pub fn statistic(&self, name: &str) -> f64 {
        unsafe { mills_fit_statistic(Some(&self.handle), CString::new(name).unwrap().as_ptr()) }
    }

    pub fn note(&self, code: mills_note) -> Option<String> {
        let fit = Some(&*self.handle);
        let found = (0..mills_fit_note_count(fit)).find(|&k| mills_fit_note_code(fit, k) == code);
        found.map(|k| string(mills_fit_note_text(fit, k)))
    }

    #[track_caller]
    pub fn notes(&self, code: mills_note, words: &[&str]) {
        let Some(text) = self.note(code) else { panic!("no note {code} in\n{}", self.summary()) };
        assert!(words.iter().all(|word| text.contains(word)), "not all of {words:?} in {text:?}");
    }

    pub fn summary(&self) -> String {
        string(mills_fit_summary(Some(&self.handle)))
    }

    pub fn table(&self, of: TableOf) -> Table {
        Table(make(|table, error| of(Some(&self.handle), table, error)).unwrap())
    }

    /// The estimates and errors of the parameters that were not omitted.
    pub fn estimated(&self) -> (Vec<f64>, Vec<f64>) {
        self.coef.iter().zip(&self.se).filter(|(_, se)| !se.is_nan()).unzip()
    }

    /// Coefficients within `tolerance` standard errors, and errors within it relative.
    #[track_caller]
    pub fn matches(&self, (coef, se): &(Vec<f64>, Vec<f64>), tolerance: f64) {
        let ours = self.estimated();
        assert_eq!(ours.0.len(), coef.len(), "{}", self.summary());
        for k in 0..coef.len() {
            let gaps = [ours.0[k] - coef[k], ours.1[k] - se[k]].map(|gap| gap.abs() / se[k]);
            assert!(
                gaps.iter().all(|gap| *gap <= tolerance),
                "parameter {k} is {gaps:?} errors from {}\n{}",
                coef[k],
                self.summary()
            );
        }
    }

    pub fn bits(&self) -> Vec<u64> {
        self.coef
            .iter()
            .chain(&self.vcov)
            .chain([&self.loglik, &self.nobs])
            .map(|value| value.to_bits())
            .collect()
    }
}

pub struct Table(pub Box<mills_table>);

impl Table {
    pub fn get(&self, row: &str, col: &str) -> f64 {
        let [row, col] = [row, col].map(|name| CString::new(name).unwrap());
        unsafe { mills_table_get(Some(&self.0), row.as_ptr(), col.as_ptr()) }
    }

    pub fn rows(&self) -> Vec<Vec<f64>> {
        let table = Some(&*self.0);
        let (rows, cols) = (mills_table_rows(table), mills_table_cols(table));
        unsafe { std::slice::from_raw_parts(mills_table_values(table), rows * cols) }
            .chunks(cols)
            .map(Vec::from)
            .collect()
    }

    pub fn column(&self, name: &str) -> Vec<f64> {
        let table = Some(&*self.0);
        let col = (0..mills_table_cols(table))
            .find(|&col| string(mills_table_col_name(table, col)) == name);
        self.rows().iter().map(|row| row[col.unwrap()]).collect()
    }

    pub fn row_names(&self) -> Vec<String> {
        let table = Some(&*self.0);
        (0..mills_table_rows(table)).map(|row| string(mills_table_row_name(table, row))).collect()
    }

    pub fn text(&self) -> String {
        string(mills_table_text(Some(&self.0)))
    }
}
