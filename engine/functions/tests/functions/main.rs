//! Each line of `tests/cases/*.txt` is `expression => result`, recorded from OpenTofu 1.11.5.
//! The tests in `beyond` cover what OpenTofu cannot be asked.

mod beyond;
mod harness;

use std::fs;

fn recorded() -> String {
    let files = fs::read_dir("tests/cases").unwrap();
    files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect()
}

#[test]
fn results_match_opentofu() {
    let recorded = recorded();
    harness::check(recorded.lines().map(|line| line.split_once(" => ").unwrap()));
}

#[test]
fn every_function_has_a_case() {
    let cases = recorded() + include_str!("beyond.rs");
    let is_called = |name: &str| {
        let mut calls = cases.match_indices(name).map(|(at, _)| cases.split_at(at));
        calls.any(|(before, from)| {
            !before.ends_with(char::is_alphanumeric) && from[name.len()..].starts_with('(')
        })
    };
    let untested: Vec<_> = hullform_functions::names().filter(|name| !is_called(name)).collect();
    assert_eq!(untested, [""; 0]);
}
