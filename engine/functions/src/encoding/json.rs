//! JSON with exact numbers, which `serde_json` would round to 64 bits.

use std::collections::BTreeMap;

use hullform_model::{Number, Value};

use crate::call::{Fault, Outcome};
use crate::limits;
use crate::scan::{skip, take_char, take_digits, take_while};

/// Reads JSON as `jsondecode` does. The error gives a position and never quotes the text.
pub fn decode_json(text: &str) -> Result<Value, String> {
    decode(text).map_err(|fault| fault.censored(&[]).message)
}

pub(super) fn decode(text: &str) -> Outcome {
    let mut reader = Reader { text, rest: text, values: 0 };
    if text.starts_with('\u{feff}') {
        return Err(reader.fault("it starts with a byte-order mark; save it as plain UTF-8"));
    }
    let value = reader.value(0)?;
    reader.skip_space();
    if reader.rest.is_empty() { Ok(value) } else { Err(reader.fault("expected the end")) }
}

pub(crate) fn encode_json(value: &Value, at: usize) -> Outcome<String> {
    if value.holds_infinity() {
        return Err(Fault::at(at, "JSON cannot hold an infinite number"));
    }
    Ok(value.to_json_text())
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
    values: usize,
}

impl Reader<'_> {
    fn value(&mut self, depth: usize) -> Outcome {
        self.values += 1;
        limits::check_elements(self.values)?;
        if self.eat("[") {
            self.array(depth + 1)
        } else if self.eat("{") {
            self.object(depth + 1)
        } else if self.eat("\"") {
            self.string().map(Value::from)
        } else if self.eat("true") {
            Ok(true.into())
        } else if self.eat("false") {
            Ok(false.into())
        } else if self.eat("null") {
            Ok(Value::NULL)
        } else {
            self.number().map(Value::from).ok_or_else(|| self.fault("expected a value"))
        }
    }

    fn array(&mut self, depth: usize) -> Outcome {
        limits::check_depth(depth)?;
        let mut items = Vec::new();
        while !self.eat("]") {
            if !items.is_empty() {
                self.expect(",", "expected `,` or `]`")?;
            }
            items.push(self.value(depth)?);
        }
        Ok(Value::tuple(items))
    }

    fn object(&mut self, depth: usize) -> Outcome {
        limits::check_depth(depth)?;
        let mut entries = BTreeMap::new();
        while !self.eat("}") {
            if !entries.is_empty() {
                self.expect(",", "expected `,` or `}`")?;
            }
            self.expect("\"", "expected a key in double quotes")?;
            // Keys are normalised like any other string.
            let key = Value::from(self.string()?).as_str().unwrap_or_default().to_owned();
            self.expect(":", "expected `:`")?;
            let value = self.value(depth)?;
            if entries.insert(key, value.clone()).is_some_and(|earlier| earlier.ty() != value.ty())
            {
                return Err(self.fault("a key is repeated with a value of another type"));
            }
        }
        Ok(Value::object(entries))
    }

    fn number(&mut self) -> Option<Number> {
        let mut ahead = self.rest;
        let digits = |ahead: &mut &str| (!take_digits(ahead).is_empty()).then_some(());
        skip(&mut ahead, "-");
        if !skip(&mut ahead, "0") {
            digits(&mut ahead)?;
        }
        if skip(&mut ahead, ".") {
            digits(&mut ahead)?;
        }
        if let Some(exponent) = ahead.strip_prefix(['e', 'E']) {
            ahead = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
            digits(&mut ahead)?;
        }
        let number = Number::parse(&self.rest[..self.rest.len() - ahead.len()])?;
        self.rest = ahead;
        Some(number)
    }

    /// The rest of a string whose opening quote has been read.
    fn string(&mut self) -> Outcome<String> {
        let mut text = String::new();
        loop {
            text.push_str(take_while(&mut self.rest, |c| c >= ' ' && c != '"' && c != '\\'));
            if skip(&mut self.rest, "\"") {
                return Ok(text);
            } else if self.rest.starts_with("\\u") {
                let units: Vec<u16> = std::iter::from_fn(|| self.code_unit()).collect();
                if units.is_empty() {
                    return Err(self.fault("expected four hexadecimal digits after `\\u`"));
                }
                text.push_str(&String::from_utf16_lossy(&units));
            } else if skip(&mut self.rest, "\\") {
                text.push(self.escape().ok_or_else(|| self.fault("unknown escape"))?);
            } else {
                return Err(self.fault("a string is not closed, or holds a control character"));
            }
        }
    }

    fn code_unit(&mut self) -> Option<u16> {
        let (digits, rest) = self.rest.strip_prefix("\\u")?.split_at_checked(4)?;
        let unit = u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
        self.rest = rest;
        Some(unit)
    }

    fn escape(&mut self) -> Option<char> {
        Some(match take_char(&mut self.rest)? {
            c @ ('"' | '\\' | '/') => c,
            'b' => '\x08',
            'f' => '\x0c',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            _ => return None,
        })
    }

    fn skip_space(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\r', '\n']);
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_space();
        skip(&mut self.rest, token)
    }

    fn expect(&mut self, token: &str, problem: &str) -> Outcome<()> {
        if self.eat(token) { Ok(()) } else { Err(self.fault(problem)) }
    }

    fn fault(&self, problem: &str) -> Fault {
        let read = &self.text[..self.text.len() - self.rest.len()];
        let line = read.matches('\n').count() + 1;
        let column = read.chars().rev().take_while(|c| *c != '\n').count() + 1;
        Fault::at(0, format!("invalid JSON on line {line}, column {column}: {problem}"))
    }
}
