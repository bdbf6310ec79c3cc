//! Values as the input of a digest.

use serde_json::json;

use super::{Data, Piece, Value};
use crate::Json;

impl Value {
    /// All that is known of it and not secret, in a form that is the same in every run.
    pub fn outline(&self) -> Json {
        match (self.data(), self.entries()) {
            (Data::Null(_), _) => Json::Null,
            _ if self.is_sensitive() => json!(["secret"]),
            (Data::Unknown(unknown), _) => {
                let piece = |piece: &Piece| match piece {
                    Piece::Text(text) => json!(text),
                    Piece::Hole(origin) => json!([origin.as_ref().map(ToString::to_string)]),
                };
                json!(["unknown", unknown.pieces().iter().map(piece).collect::<Json>()])
            }
            (_, Some(entries)) => {
                // An attribute that a later Hullform adds is null, and must change nothing.
                let is_map = matches!(self.data(), Data::Map(..));
                let set = entries.iter().filter(|(_, part)| is_map || !part.is_null());
                set.map(|(name, part)| (name.as_str(), part.outline())).collect()
            }
            _ if self.items().is_some() => {
                json!(["items", self.children().map(Self::outline).collect::<Json>()])
            }
            _ => json!(["is", self.to_json_text()]),
        }
    }
}
