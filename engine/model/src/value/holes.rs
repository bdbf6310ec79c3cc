//! Carrying unknowns through code that handles only text, such as an encoder or `helm template`.

use super::{Origin, Piece, Value};

// Lower-case letters and digits pass unchanged through quoting, URLs and Kubernetes names.
const OPEN: &str = "hullformhole";
const CLOSE: char = 'x';

/// Swaps holes for placeholder words, and finds the holes again in text made from them.
#[derive(Clone, Debug, Default)]
pub struct Holes(Vec<Option<Origin>>);

impl Holes {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `value` with each unknown, of any type, turned into a string that holds placeholders.
    /// Collections that held one become tuples and objects. Marks stay.
    pub fn fill(&mut self, value: &Value) -> Value {
        let filled = if let Some(unknown) = value.as_unknown() {
            unknown.pieces().iter().map(|piece| self.word(piece)).collect::<String>().into()
        } else if value.is_wholly_known() {
            return value.clone();
        } else if let Some(entries) = value.entries() {
            Value::object(entries.iter().map(|(key, entry)| (key.clone(), self.fill(entry))))
        } else {
            Value::tuple(value.children().map(|item| self.fill(item)))
        };
        filled.marked(value.marks())
    }

    fn word(&mut self, piece: &Piece) -> String {
        match piece {
            Piece::Text(text) => text.clone(),
            Piece::Hole(origin) => {
                self.0.push(origin.clone());
                format!("{OPEN}{}{CLOSE}", self.0.len() - 1)
            }
        }
    }

    /// `text` with other placeholders of the same length. Whatever then comes out differently was
    /// made from a hole, even if it no longer holds the word.
    pub fn respell(text: &str) -> String {
        text.replace(OPEN, &OPEN.chars().rev().collect::<String>())
    }

    /// `text` as a value: a known string, or an unknown one with a hole for each placeholder.
    pub fn restore(&self, text: &str) -> Value {
        let mut parts = text.split(OPEN);
        let mut pieces = vec![Piece::Text(parts.next().unwrap_or_default().to_owned())];
        for part in parts {
            let hole = part.split_once(CLOSE).and_then(|(number, rest)| {
                Some((self.0.get(number.parse::<usize>().ok()?)?, rest))
            });
            match hole {
                Some((origin, rest)) => {
                    pieces.extend([Piece::Hole(origin.clone()), Piece::Text(rest.to_owned())]);
                }
                None => pieces.push(Piece::Text(format!("{OPEN}{part}"))),
            }
        }
        Value::from_pieces(pieces)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Path, Type};

    #[test]
    fn a_hole_keeps_its_origin_through_text() {
        let origin = Origin { address: "a.b".parse().unwrap(), path: Path::attribute("id") };
        let value = Value::object([("id", Value::unknown_from(Type::String, origin.clone()))]);
        let mut holes = Holes::new();
        let text = holes.fill(&value).to_json().to_string();
        assert_eq!(
            holes.restore(&text).as_unknown().unwrap().pieces(),
            [
                Piece::Text("{\"id\":\"".into()),
                Piece::Hole(Some(origin)),
                Piece::Text("\"}".into())
            ]
        );
        assert_eq!(holes.restore("hullformhole7x"), "hullformhole7x".into());
    }
}
