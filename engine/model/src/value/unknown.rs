//! Values that only apply can tell, and what is known about them already.

use std::fmt;
use std::sync::Arc;

use super::{Data, Marks, Value};
use crate::{InstanceAddress, Path, Type};

/// A typed placeholder.
#[derive(Clone, Debug)]
pub struct Unknown {
    pub ty: Type,
    /// Lets `x != null` be decided before `x` is known.
    pub never_null: bool,
    /// For a string, its known text around its holes. For any type, one lone hole that says where
    /// the value will come from. HCL sees only how it starts; providers see all.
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

    /// The text that a string is known to start with.
    pub fn prefix(&self) -> &str {
        if let [Piece::Text(text), ..] = self.pieces() { text } else { "" }
    }

    /// Where the value comes from, if the whole of it is one attribute.
    pub fn origin(&self) -> Option<&Origin> {
        if let [Piece::Hole(origin)] = self.pieces() { origin.as_ref() } else { None }
    }
}

impl Value {
    pub fn unknown_from(ty: Type, origin: Origin) -> Self {
        let shape = Some(Arc::new(vec![Piece::Hole(Some(origin))]));
        Self::new(Data::Unknown(Unknown { ty, never_null: false, shape }))
    }

    /// Says that this value, if it is unknown, will not turn out null.
    #[must_use]
    pub fn never_null(mut self) -> Self {
        if let Data::Unknown(unknown) = &mut self.data {
            unknown.never_null = true;
        }
        self
    }

    pub fn may_be_null(&self) -> bool {
        self.is_null() || self.as_unknown().is_some_and(|unknown| !unknown.never_null)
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
            _ => Self::new(Data::Unknown(Unknown {
                ty: Type::String,
                never_null: true,
                shape: Some(joined.into()),
            })),
        }
    }

    /// Records `address` as the origin of every unknown in its object that has no shape yet.
    #[must_use]
    pub fn with_origins(&self, address: &InstanceAddress) -> Self {
        fn visit(value: &Value, address: &InstanceAddress, path: &mut Path) -> Value {
            match value.as_unknown() {
                Some(unknown @ Unknown { shape: None, .. }) => {
                    let origin = Origin { address: address.clone(), path: path.clone() };
                    let shape = Some(Arc::new(vec![Piece::Hole(Some(origin))]));
                    Value::new(Data::Unknown(Unknown { shape, ..unknown.clone() }))
                        .marked(&value.marks)
                }
                _ if value.is_wholly_known() || !value.any(&lacks_shape) => value.clone(),
                _ => value.map_children(|step, part| {
                    path.0.push(step);
                    let part = visit(part, address, path);
                    path.0.pop();
                    part
                }),
            }
        }
        fn lacks_shape(value: &Value) -> bool {
            value.as_unknown().is_some_and(|unknown| unknown.shape.is_none())
        }
        visit(self, address, &mut Path::default())
    }

    /// This value with a null in the place of each unknown.
    #[must_use]
    pub fn unknowns_as_null(&self) -> Self {
        match self.as_unknown() {
            Some(unknown) => Self::null(unknown.ty.clone()),
            None if self.is_wholly_known() => self.clone(),
            None => self.map_children(|_, child| child.unknowns_as_null()),
        }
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
