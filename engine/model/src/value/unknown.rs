//! Values that only apply can tell, and what is known about them already.

use std::fmt;
use std::sync::Arc;

use super::{Data, Marks, Value};
use crate::{InstanceAddress, Path, Type};

/// A typed placeholder.
#[derive(Clone, Debug)]
pub struct Unknown {
    pub ty: Type,
    /// For a string, its known text around its holes. For any type, one lone hole that says where
    /// the value will come from. HCL never sees this; providers may.
    pub(super) shape: Option<Arc<Vec<Piece>>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    Text(String),
    /// The origin is missing when the value was computed from others.
    Hole(Option<Origin>),
}

/// The attribute that an unknown value will come from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub address: InstanceAddress,
    pub path: Path,
}

impl Unknown {
    /// The known text and the holes. There is always at least one hole.
    pub fn pieces(&self) -> &[Piece] {
        self.shape.as_deref().map_or(&[Piece::Hole(None)], Vec::as_slice)
    }

    /// Where the value comes from, if the whole of it is one attribute.
    pub fn origin(&self) -> Option<&Origin> {
        if let [Piece::Hole(origin)] = self.pieces() { origin.as_ref() } else { None }
    }
}

impl Value {
    pub fn unknown_from(ty: Type, origin: Origin) -> Self {
        let shape = Some(Arc::new(vec![Piece::Hole(Some(origin))]));
        Self::new(Data::Unknown(Unknown { ty, shape }))
    }

    /// Joins pieces into a string, which is unknown if any of them is a hole.
    pub fn from_pieces(pieces: impl IntoIterator<Item = Piece>) -> Self {
        let mut joined: Vec<Piece> = Vec::new();
        for piece in pieces {
            match (joined.last_mut(), piece) {
                (_, Piece::Text(text)) if text.is_empty() => {}
                (Some(Piece::Text(last)), Piece::Text(text)) => last.push_str(&text),
                (_, piece) => joined.push(piece),
            }
        }
        match joined.as_slice() {
            [] => Self::string(""),
            [Piece::Text(text)] => Self::string(text),
            _ => Self::new(Data::Unknown(Unknown { ty: Type::String, shape: Some(joined.into()) })),
        }
    }

    /// Records `address` as the origin of every unknown in its object that has no shape yet.
    #[must_use]
    pub fn with_origins(&self, address: &InstanceAddress) -> Self {
        fn visit(value: &Value, address: &InstanceAddress, path: Path) -> Value {
            match value.as_unknown() {
                Some(Unknown { ty, shape: None }) => {
                    let origin = Origin { address: address.clone(), path };
                    Value::unknown_from(ty.clone(), origin).marked(&value.marks)
                }
                _ if value.is_wholly_known() => value.clone(),
                _ => value.map_children(|step, part| visit(part, address, path.clone().then(step))),
            }
        }
        visit(self, address, Path::default())
    }

    /// An unknown of type `ty` that carries `marks`.
    pub fn unknown_marked(ty: Type, marks: &Marks) -> Self {
        Self::unknown(ty).marked(marks)
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.address, self.path)
    }
}
