//! RFC 4180 with a header line. Stray quotes are errors, which the `csv` crate would let pass.

use std::collections::BTreeSet;

use hullform_model::{Type, Value};

use crate::call::{Fault, Outcome};
use crate::limits;
use crate::scan::{skip, take_until, take_while};

pub(super) fn decode(text: &str) -> Outcome {
    let text = text.strip_suffix('\r').unwrap_or(text).replace("\r\n", "\n");
    let mut reader = Reader { text: &text, rest: &text };
    let header = reader.record()?.ok_or_else(|| Fault::at(0, "there is no header line"))?;
    let mut seen = BTreeSet::new();
    if let Some(name) = header.iter().find(|name| !seen.insert(*name)) {
        return Err(Fault::at(0, "two columns have one name").quoting(name));
    }
    let mut rows = Vec::new();
    while let Some(fields) = reader.record()? {
        if fields.len() != header.len() {
            return Err(reader.fault("the row and the header differ in length"));
        }
        rows.push(Value::object(header.iter().zip(fields.into_iter().map(Value::from))));
        limits::check_elements(rows.len() * header.len())?;
    }
    Ok(Value::list(Type::object(header.iter().map(|name| (name, Type::String))), rows))
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
}

impl Reader<'_> {
    fn record(&mut self) -> Outcome<Option<Vec<String>>> {
        take_while(&mut self.rest, |c| c == '\n');
        if self.rest.is_empty() {
            return Ok(None);
        }
        let mut fields = vec![self.field()?];
        while skip(&mut self.rest, ",") {
            fields.push(self.field()?);
            limits::check_elements(fields.len())?;
        }
        if !self.rest.is_empty() && !self.rest.starts_with('\n') {
            return Err(self.fault("a quote must enclose a whole field, or be doubled inside one"));
        }
        Ok(Some(fields))
    }

    fn field(&mut self) -> Outcome<String> {
        if !self.rest.starts_with('"') {
            return Ok(take_while(&mut self.rest, |c| !matches!(c, ',' | '\n' | '"')).to_owned());
        }
        // A doubled quote reads as the end of one quoted part and the start of the next.
        let mut parts = Vec::new();
        while skip(&mut self.rest, "\"") {
            let part = take_until(&mut self.rest, "\"");
            parts.push(part.ok_or_else(|| self.fault("a quote is never closed"))?);
        }
        Ok(parts.join("\""))
    }

    fn fault(&self, problem: &str) -> Fault {
        let line = self.text[..self.text.len() - self.rest.len()].matches('\n').count() + 1;
        Fault::at(0, format!("invalid CSV on line {line}: {problem}"))
    }
}
