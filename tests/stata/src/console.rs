//! The host's process, and the project's files.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::Value;

/// See `tests/stata/host/console.c`.
pub struct Console {
    child: Child,
    answers: BufReader<ChildStdout>,
}

/// A path from the root of the project.
pub fn path(relative: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../..").join(relative)
}

pub fn read(relative: &str) -> String {
    std::fs::read_to_string(path(relative)).unwrap_or_else(|cause| panic!("{relative}: {cause}"))
}

/// The reference cases in a file of `tests/data`.
pub fn cases(file: &str) -> Vec<Value> {
    serde_json::from_str(&read(&format!("tests/data/{file}"))).unwrap()
}

/// A number or a list of them. Null is NaN.
pub fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(values) => values.iter().flat_map(numbers).collect(),
        _ => vec![value.as_f64().unwrap_or(f64::NAN)],
    }
}

/// A name or a list of them, as words.
pub fn names(value: &Value) -> String {
    match value {
        Value::Array(values) => values.iter().map(names).collect::<Vec<_>>().join(" "),
        Value::Null => String::new(),
        _ => value.as_str().map_or_else(|| value.to_string(), Into::into),
    }
}

#[track_caller]
pub fn close(ours: f64, theirs: f64, tolerance: f64) {
    let agrees = (ours - theirs).abs() <= tolerance * theirs.abs().max(1e-6);
    assert!(agrees || (ours.is_nan() && theirs.is_nan()), "{ours} is not {theirs}");
}

#[track_caller]
pub fn all_close(ours: &[f64], theirs: &[f64], tolerance: f64) {
    assert_eq!(ours.len(), theirs.len());
    for (ours, theirs) in ours.iter().zip(theirs) {
        close(*ours, *theirs, tolerance);
    }
}

/// Numbers as the host reads them. NaN takes each of the 27 missing values in turn.
pub fn written(values: &[f64]) -> String {
    let mut letters = ["".to_owned()].into_iter().chain(('a'..='z').map(String::from)).cycle();
    let text = |value: &f64| match value.is_nan() {
        true => format!(".{}", letters.next().unwrap()),
        false => format!("{value:e}"),
    };
    values.iter().map(text).collect::<Vec<_>>().join(" ")
}

impl Console {
    pub fn start() -> Self {
        let mut child = Command::new(path("target/stata/console"))
            .arg(path("target/stata/mills.plugin"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("`make test-stata` builds the host");
        Self { answers: BufReader::new(child.stdout.take().unwrap()), child }
    }

    /// The answer to a command, unless the host has ended.
    pub fn try_ask(&mut self, command: &str) -> Option<String> {
        self.child.stdin.as_mut()?.write_all(format!("{command}\n").as_bytes()).ok()?;
        let mut answer = String::new();
        self.answers.read_line(&mut answer).ok()?;
        Some(answer.strip_suffix('\n')?.replace('\t', "\n"))
    }

    #[track_caller]
    pub fn ask(&mut self, command: &str) -> String {
        self.try_ask(command).expect("the plugin broke a rule, or took the host down")
    }

    /// An answer that is numbers. A missing one is NaN.
    #[track_caller]
    pub fn numbers(&mut self, command: &str) -> Vec<f64> {
        self.ask(command).split_whitespace().map(|word| word.parse().unwrap_or(f64::NAN)).collect()
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let status = self.child.wait().unwrap();
        // The host ends with 70 when it sees a violation, which `ask` has reported.
        assert!(std::thread::panicking() || matches!(status.code(), Some(0 | 70)), "{status}");
    }
}
