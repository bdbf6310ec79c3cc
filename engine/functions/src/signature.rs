//! The words that signatures are written in.

use hullform_model::Type;

/// A [`Type`] that can be written in a constant.
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Any,
    Bool,
    Number,
    String,
    List(&'static Kind),
    Set(&'static Kind),
    Map(&'static Kind),
}

impl Kind {
    pub(crate) const STRINGS: Self = Self::List(&Self::String);

    pub(crate) fn ty(self) -> Type {
        match self {
            Self::Any => Type::Dynamic,
            Self::Bool => Type::Bool,
            Self::Number => Type::Number,
            Self::String => Type::String,
            Self::List(element) => Type::list(element.ty()),
            Self::Set(element) => Type::set(element.ty()),
            Self::Map(element) => Type::map(element.ty()),
        }
    }
}

/// Unless it says otherwise, a parameter is given a wholly known value that is not null and has
/// no marks.
#[derive(Clone, Copy)]
pub(crate) struct Parameter {
    pub(crate) kind: Kind,
    pub(crate) nullable: bool,
    pub(crate) unknowns: Sees,
    pub(crate) marks: Sees,
}

/// Where in an argument a body wants to meet unknowns, or marks. Any other unknown makes the result
/// unknown, and any other mark moves to the result.
#[derive(Clone, Copy)]
pub(crate) enum Sees {
    Nowhere,
    Inside,
    Anywhere,
}

pub(crate) const ANY: Parameter = Parameter::of(Kind::Any);
pub(crate) const NUMBER: Parameter = Parameter::of(Kind::Number);
pub(crate) const STRING: Parameter = Parameter::of(Kind::String);
pub(crate) const STRINGS: Parameter = Parameter::of(Kind::STRINGS);
pub(crate) const LIST: Parameter = Parameter::of(Kind::List(&Kind::Any));
/// A collection whose elements are only moved around, and so keep their unknowns and marks.
pub(crate) const CONTAINER: Parameter = ANY.unknowns(Sees::Inside).marks(Sees::Inside);
/// The argument just as it was written.
pub(crate) const UNTOUCHED: Parameter =
    ANY.nullable().unknowns(Sees::Anywhere).marks(Sees::Anywhere);

impl Parameter {
    pub(crate) const fn of(kind: Kind) -> Self {
        Self { kind, nullable: false, unknowns: Sees::Nowhere, marks: Sees::Nowhere }
    }

    pub(crate) const fn nullable(self) -> Self {
        Self { nullable: true, ..self }
    }

    pub(crate) const fn unknowns(self, unknowns: Sees) -> Self {
        Self { unknowns, ..self }
    }

    pub(crate) const fn marks(self, marks: Sees) -> Self {
        Self { marks, ..self }
    }
}
