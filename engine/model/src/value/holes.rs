//! Carrying unknowns through code that handles only text, such as an encoder or `helm template`.

use super::{Origin, Piece, Value};
use crate::Type;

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

    /// What `decode` makes of YAML that holds placeholders, with the holes back in it. It is
    /// unknown if the text can be decoded only once they are filled.
    pub fn decode_yaml<E>(
        &self,
        text: &str,
        decode: impl Fn(&str) -> Result<Value, E>,
    ) -> Result<Value, E> {
        if self.is_empty() || !text.contains(OPEN) {
            return decode(text);
        }
        // A hole with a line to itself mostly stands for more entries of a mapping.
        let as_entry = |line: &str| {
            let is_alone = line.trim().starts_with(OPEN) && !line.trim().contains([':', ' ']);
            if is_alone { format!("{}: ~\n", line.trim_end()) } else { format!("{line}\n") }
        };
        let decoded =
            decode(text).or_else(|_| decode(&text.lines().map(as_entry).collect::<String>()));
        Ok(decoded.map_or(Value::unknown(Type::Dynamic), |value| self.restore_within(&value)))
    }

    /// A hole that is a whole value may turn out to be of any type. One in a key leaves open what
    /// its object holds.
    fn restore_within(&self, value: &Value) -> Value {
        let has_hole = |text: &str| text.contains(OPEN) && self.restore(text).is_unknown();
        if let Some(text) = value.as_str().filter(|text| has_hole(text)) {
            let restored = self.restore(text);
            match restored.as_unknown().map(|unknown| unknown.pieces()) {
                Some([Piece::Hole(Some(from))]) => Value::unknown_from(Type::Dynamic, from.clone()),
                Some([Piece::Hole(None)]) => Value::unknown(Type::Dynamic),
                _ => restored,
            }
        } else if value.entries().is_some_and(|entries| entries.keys().any(|key| has_hole(key))) {
            Value::unknown(Type::Dynamic)
        } else {
            value.map_children(|_, child| self.restore_within(child))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Path;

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
