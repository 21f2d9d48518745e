//! Saved fits and paths, with some of their parts changed and the checksum mended. Whatever loads
//! must then bear every use.
#![no_main]

mod after;

use std::sync::LazyLock;

use arbitrary::{Result, Unstructured};
use mills::{Data, Distribution, Fit, Matrix, Options, Path};
use serde_json::{Value, json};

const ROWS: usize = 12;

/// Enough numbers for any matrix of the originals.
static NUMBERS: LazyLock<Vec<f64>> =
    LazyLock::new(|| (0..ROWS * 40).map(|k| 1.0 + (k * k % 17) as f64 / 4.0).collect());
const FLAGS: [f64; ROWS] = [0.0, 1.0, 1.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 1.0];

fn matrix(first: usize, cols: usize) -> Matrix<'static> {
    Matrix::column_major(&NUMBERS[first * ROWS..][..cols * ROWS], ROWS, cols).unwrap()
}

fn spells() -> Data<'static> {
    Data::new(&NUMBERS[..ROWS], matrix(1, 2)).ending(&FLAGS[..])
}

/// The files that the tests keep, and two models of a time.
static ORIGINALS: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/data/saved"));
    let mut files: Vec<_> = folder.unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let options = Options::default();
    let timed =
        [mills::cox(&spells(), &options), mills::aft(&spells(), Distribution::Weibull, &options)];
    let all = files.iter().map(|file| std::fs::read(file).unwrap());
    let all = all.chain(timed.map(|fit| fit.unwrap().save().unwrap()));
    all.map(|bytes| serde_json::from_slice(&bytes).unwrap()).collect()
});

/// Goes down to some part of `value`, and changes that.
fn change(value: &mut Value, input: &mut Unstructured) -> Result<()> {
    let deeper = input.ratio(7, 8)?;
    match value {
        Value::Object(parts) if !parts.is_empty() => {
            let part = input.choose_index(parts.len())?;
            return parts.values_mut().nth(part).map_or(Ok(()), |part| change(part, input));
        }
        Value::Array(parts) if !parts.is_empty() => {
            let part = input.choose_index(parts.len())?;
            match (deeper, input.arbitrary()?) {
                (true, _) => return change(&mut parts[part], input),
                (false, true) => parts.push(parts[part].clone()),
                (false, false) => parts.truncate(part),
            }
        }
        Value::Bool(flag) => *flag = !*flag,
        _ => {
            *value = match input.int_in_range(0..=6)? {
                0 => json!(input.int_in_range(0..=40u8)?),
                1 => json!(input.arbitrary::<u64>()?),
                2 => json!(input.arbitrary::<f64>()?),
                3 => json!(input.choose(&["NaN", "Infinity", "-Infinity", "collinear"])?),
                4 => json!(input.choose(&[
                    "ols",
                    "probit",
                    "cox:efron",
                    "mle",
                    "heckman:twostep"
                ])?),
                5 => json!(input.arbitrary::<&str>()?),
                _ => json!([[[0.0, 1.0, -1.0], 0.5]]),
            }
        }
    }
    Ok(())
}

fn run(input: &mut Unstructured) -> Result<()> {
    let mut saved = input.choose(&ORIGINALS)?.clone();
    let width = |saved: &Value, equation: usize| {
        saved["fit"]["equations"][equation]["standards"].as_array().map_or(0, Vec::len).min(30)
    };
    for _ in 0..input.int_in_range(0..=4)? {
        change(&mut saved["fit"], input)?;
    }
    saved["checksum"] = json!(crc32fast::hash(saved["fit"].to_string().as_bytes()));
    let bytes = saved.to_string().into_bytes();
    if let Ok(path) = Path::load(&bytes) {
        after::use_path(&path);
    }
    if let Ok(fit) = Fit::load(&bytes) {
        let last =
            saved["fit"]["equations"].as_array().map_or(0, |own| own.len().saturating_sub(1));
        let plain = Data::new(&FLAGS[..], matrix(1, width(&saved, 0)));
        let selected = plain.clone().selected(&FLAGS[..], matrix(2, width(&saved, last)));
        for data in [plain, selected, spells()] {
            after::use_fit(&fit, &data, ROWS);
        }
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = (Fit::load(bytes), Path::load(bytes), run(&mut Unstructured::new(bytes)));
});
