//! One placeholder of a format: `%`, flags, width, `.precision`, `[operand]` and a letter.

use crate::call::{Fault, Outcome};
use crate::scan::{skip, take_char, take_digits, take_while};

const LETTERS: &str = "vtsqbdoxXeEfgG";
const MAX_WIDTH: usize = 1_000_000;

pub(super) struct Verb<'a> {
    flags: &'a str,
    pub(super) width: usize,
    pub(super) precision: Option<usize>,
    /// Counts from one.
    pub(super) operand: Option<usize>,
    pub(super) letter: char,
}

impl<'a> Verb<'a> {
    /// Reads a verb from the start of `rest`, which follows a `%`.
    pub(super) fn take(rest: &mut &'a str) -> Outcome<Self> {
        let written = *rest;
        let verb = Self::parse(rest).ok_or_else(|| {
            let verb = written.split_inclusive(char::is_alphabetic).next().unwrap_or_default();
            Fault::at(0, "invalid verb").quoting(&format!("%{verb}"))
        })?;
        if verb.width > MAX_WIDTH {
            return Err(Fault::at(0, format!("a width exceeds the limit of {MAX_WIDTH}")));
        }
        Ok(verb)
    }

    fn parse(rest: &mut &'a str) -> Option<Self> {
        let flags = take_while(rest, |c| "0#-+ ".contains(c));
        let width = take_number(rest);
        let precision = skip(rest, ".").then(|| take_number(rest));
        let operand = skip(rest, "[").then(|| take_number(rest));
        if operand.is_some_and(|operand| operand == 0 || !skip(rest, "]")) {
            return None;
        }
        let letter = take_char(rest).filter(|letter| LETTERS.contains(*letter))?;
        Some(Self { flags, width, precision, operand, letter })
    }

    pub(super) fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    pub(super) fn align(&self, text: &str, padding: &str) -> String {
        if self.has('-') { [text, padding] } else { [padding, text] }.concat()
    }
}

/// Zero if no digit is there.
fn take_number(rest: &mut &str) -> usize {
    match take_digits(rest) {
        "" => 0,
        digits => digits.parse().unwrap_or(usize::MAX),
    }
}
