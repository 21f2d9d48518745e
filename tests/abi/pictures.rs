//! Pictures are well-formed, small, and show users' text as text.

use std::ffi::CString;
use std::ptr::null;

use crate::after::*;
use crate::files::{case, problem};
use crate::harness::{Estimator::*, *};
use crate::simulate::{self, Draw};
use crate::timed::*;

const HOSTILE: &str = "<b>&\"x\"\u{7}</text>";

impl Table {
    pub fn svg(&self, labels: &[&str]) -> Result<String, Failure> {
        let owned: Vec<_> = labels.iter().map(|label| CString::new(*label).unwrap()).collect();
        let pointers: Vec<_> = owned.iter().map(|label| label.as_ptr()).collect();
        let (title, labels) =
            pointers.first().map_or((null(), null()), |&first| (first, pointers.as_ptr()));
        make(|bytes, error| unsafe {
            mills_table_svg(Some(&self.0), title, labels, pointers.len(), bytes, error)
        })
        .map(|bytes| text_of(&bytes))
    }
}

/// The lines of text that an XML parser finds in a picture.
pub fn texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.filter_map(|node| Some(node.text()?.trim().into())).collect()
}

#[track_caller]
pub fn shows(svg: &str, wanted: &[&str]) {
    let texts = texts(svg);
    assert!(wanted.iter().all(|own| texts.iter().any(|text| text.contains(own))), "{texts:?}");
}

#[test]
fn names_stay_text() {
    let problem = simulate::problem(Cox, 2, 200, 3).with(|p| p.x_names = vec![HOSTILE.into(); 3]);
    let shown = "<b>&\"x\"\\u{7}</text>";
    shows(&problem.fit().schoenfeld_svg(&problem, 1).unwrap(), &[shown, "Time", "Smooth estimate"]);
    let curves = problem
        .with(|p| p.x = vec![p.x[2].clone()])
        .by_groups(Wanted::Curves, &Reading::default())
        .unwrap();
    shows(&curves.svg(&[HOSTILE, "ünï"]).unwrap(), &[shown, "ünï"]);
    shows(
        &curves.svg(&[]).unwrap(),
        &["group 0", "group 1", "Time", "Probability of survival", "95%"],
    );
    curves.svg(&["one"]).unwrap_err().is(MILLS_ERROR_ARGUMENT, &["1 labels for 2 lines"]);
}

#[test]
fn a_profile_draws_itself_and_a_table_of_tests_does_not() {
    let heckman = problem(&case("heckman_mroz_greene_ml"));
    shows(&heckman.profile(None).unwrap().svg(&[]).unwrap(), &["rho", "Log-likelihood"]);
    shows(&heckman.profile(Some(&[0.3])).unwrap().svg(&[]).unwrap(), &["rho"]);
    let switching = simulate::problem(Switching, 1, 300, 1).profile(Some(&[-0.5, 0.0, 0.5]));
    shows(&switching.unwrap().svg(&[]).unwrap(), &["rho0", "rho1"]);
    heckman
        .fit()
        .table(mills_fit_tests)
        .svg(&[])
        .unwrap_err()
        .is(MILLS_ERROR_ARGUMENT, &["no picture"]);
}

#[test]
fn a_million_rows_make_small_pictures_and_a_short_text() {
    let (n, mut draw) = (1_000_000, Draw::new(1));
    let (time, x) = (draw.normals(n), draw.normals(n));
    let problem = Problem::new(Cox, &time, &[&x]).ending(&vec![1.0; n]);
    let fit = problem.fit();
    let curve = fit.baseline(&problem, None, &Reading::default()).unwrap();
    for svg in [fit.schoenfeld_svg(&problem, 0).unwrap(), curve.svg(&[]).unwrap()] {
        assert!(svg.len() < 250_000 && texts(&svg).len() > 10, "{}", svg.len());
    }
    assert!(curve.text().lines().count() < 50 && curve.text().contains("more rows"));
}
