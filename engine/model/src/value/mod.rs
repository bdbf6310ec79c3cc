//! Values: known, null or unknown at any depth, each with its marks.

mod convert;
mod extent;
mod holes;
mod json;
mod marks;
mod number;
mod order;
mod outline;
mod stored;
mod unknown;

use std::fmt;
use std::sync::Arc;

use num_bigint::BigInt;
use unicode_normalization::UnicodeNormalization;

pub use convert::ConversionError;
pub use holes::Holes;
pub use json::write_json_string;
pub use marks::Marks;
pub use number::Number;
pub use stored::Stored;
pub use unknown::{Origin, Piece, Unknown};

use self::extent::Extent;
use crate::{InstanceKey, Named, Path, PathStep, Type, named};

pub type Items = Arc<Vec<Value>>;
pub type Entries = Arc<Named<Value>>;

/// An immutable value. Clones share their contents.
///
/// `==` is structural: it ignores marks and the types of nulls and of empty collections, and two
/// unknowns are equal. HCL's own `==` belongs to the evaluator. `Debug` hides what is sensitive.
#[derive(Clone)]
pub struct Value {
    data: Data,
    marks: Marks,
    extent: Extent,
}

/// What a value is. Collections carry their element type.
#[derive(Clone, Debug)]
pub enum Data {
    Null(Type),
    Unknown(Unknown),
    Bool(bool),
    Number(Number),
    String(Arc<str>),
    List(Type, Items),
    /// Sorted, and with no two known elements equal. Its elements' marks are on the set.
    Set(Type, Items),
    Tuple(Items),
    Map(Type, Entries),
    Object(Entries),
}

static NULL: Value = Value::NULL;
static UNKNOWN: Value = Value::unknown(Type::Dynamic);

impl Value {
    pub const NULL: Self = Self::null(Type::Dynamic);

    const fn leaf(data: Data) -> Self {
        Self { data, marks: Marks::NONE, extent: Extent::LEAF }
    }

    fn new(data: Data) -> Self {
        Self::leaf(data).measured()
    }

    fn measured(mut self) -> Self {
        self.extent = Extent::of(&self);
        self
    }

    pub const fn null(ty: Type) -> Self {
        Self::leaf(Data::Null(ty))
    }

    pub const fn unknown(ty: Type) -> Self {
        Self::leaf(Data::Unknown(Unknown { ty, never_null: false, shape: None }))
    }

    /// A string in Unicode's composed form, as all of Terraform's strings are.
    pub fn string(text: impl AsRef<str>) -> Self {
        let text = text.as_ref();
        Self::new(Data::String(if text.is_ascii() || unicode_normalization::is_nfc(text) {
            text.into()
        } else {
            text.nfc().collect::<String>().into()
        }))
    }

    /// A list whose items must already be of type `element`; [`Value::convert`] makes them so.
    pub fn list(element: Type, items: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Data::List(element, Arc::new(items.into_iter().collect())))
    }

    /// A set whose items must already be of type `element`.
    pub fn set(element: Type, items: impl IntoIterator<Item = Self>) -> Self {
        let mut marks = Marks::NONE;
        let hoist = |item: Self| {
            marks.add(&item.deep_marks());
            item.unmarked()
        };
        let mut items: Vec<Self> = items.into_iter().map(hoist).collect();
        items.sort_by(order::in_set);
        items.dedup_by(|a, b| a == b && a.is_wholly_known());
        Self::new(Data::Set(element, Arc::new(items))).marked(&marks)
    }

    pub fn tuple(items: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Data::Tuple(Arc::new(items.into_iter().collect())))
    }

    /// A map whose values must already be of type `element`.
    pub fn map<K: Into<String>>(
        element: Type,
        entries: impl IntoIterator<Item = (K, Self)>,
    ) -> Self {
        Self::new(Data::Map(element, Arc::new(named(entries))))
    }

    pub fn object<K: Into<String>>(entries: impl IntoIterator<Item = (K, Self)>) -> Self {
        Self::new(Data::Object(Arc::new(named(entries))))
    }

    pub fn data(&self) -> &Data {
        &self.data
    }

    pub fn ty(&self) -> Type {
        match &self.data {
            Data::Null(ty) | Data::Unknown(Unknown { ty, .. }) => ty.clone(),
            Data::Bool(_) => Type::Bool,
            Data::Number(_) => Type::Number,
            Data::String(_) => Type::String,
            Data::List(element, _) => Type::list(element.clone()),
            Data::Set(element, _) => Type::set(element.clone()),
            Data::Map(element, _) => Type::map(element.clone()),
            Data::Tuple(items) => Type::tuple(items.iter().map(Self::ty)),
            Data::Object(entries) => Type::object(entries.iter().map(|(k, v)| (k.clone(), v.ty()))),
        }
    }

    /// Whether [`Value::ty`] gives the same for both, mostly without building either.
    pub fn has_type_of(&self, other: &Self) -> bool {
        let children_agree =
            || self.children().zip(other.children()).all(|(a, b)| a.has_type_of(b));
        match (&self.data, &other.data) {
            (Data::Tuple(a), Data::Tuple(b)) => a.len() == b.len() && children_agree(),
            (Data::Object(a), Data::Object(b)) => a.keys().eq(b.keys()) && children_agree(),
            _ => self.ty() == other.ty(),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null(_))
    }

    /// Whether this very value is unknown. A known collection may still hold unknowns.
    pub fn is_unknown(&self) -> bool {
        matches!(self.data, Data::Unknown(_))
    }

    pub fn is_wholly_known(&self) -> bool {
        !self.is_unknown() && !self.extent.holds_unknown
    }

    /// Whether both are the very same object, which unlike `==` takes no walk and misses no type.
    pub fn is_clone_of(&self, other: &Self) -> bool {
        matches!((&self.data, &other.data), (Data::Object(a), Data::Object(b)) if Arc::ptr_eq(a, b))
    }

    pub fn holds_infinity(&self) -> bool {
        self.any(&|value| value.as_number().is_some_and(|number| !number.is_finite()))
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Data::Bool(value) = self.data { Some(value) } else { None }
    }

    pub fn as_number(&self) -> Option<&Number> {
        if let Data::Number(number) = &self.data { Some(number) } else { None }
    }

    pub fn as_i64(&self) -> Option<i64> {
        self.as_number()?.to_i64()
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Data::String(text) = &self.data { Some(text) } else { None }
    }

    pub fn as_unknown(&self) -> Option<&Unknown> {
        if let Data::Unknown(unknown) = &self.data { Some(unknown) } else { None }
    }

    /// A string as a key, or a whole number from 0 as an index.
    pub fn as_path_step(&self) -> Option<PathStep> {
        match self.as_str() {
            Some(key) => Some(PathStep::Key(key.to_owned())),
            None => Some(PathStep::Index(self.as_i64()?.try_into().ok()?)),
        }
    }

    pub fn as_instance_key(&self) -> Option<InstanceKey> {
        Some(match self.as_path_step()? {
            PathStep::Key(name) => InstanceKey::Name(name.into()),
            PathStep::Index(index) => InstanceKey::Index(index),
        })
    }

    /// The items of a known list, set or tuple.
    pub fn items(&self) -> Option<&[Self]> {
        match &self.data {
            Data::List(_, items) | Data::Set(_, items) | Data::Tuple(items) => Some(items),
            _ => None,
        }
    }

    /// The entries of a known map or object.
    pub fn entries(&self) -> Option<&Named<Self>> {
        match &self.data {
            Data::Map(_, entries) | Data::Object(entries) => Some(entries),
            _ => None,
        }
    }

    /// An attribute or map entry: null if there is none, and unknown if this value is.
    /// The result does not inherit this value's marks.
    pub fn get(&self, key: &str) -> &Self {
        self.or_absent(self.entries().and_then(|entries| entries.get(key)))
    }

    /// An item of a sequence, by the rules of [`Value::get`].
    pub fn item(&self, index: usize) -> &Self {
        self.or_absent(self.items().and_then(|items| items.get(index)))
    }

    /// The part at `path`, by the rules of [`Value::get`].
    pub fn at(&self, path: &Path) -> &Self {
        path.0.iter().fold(self, |value, step| match step {
            PathStep::Key(key) => value.get(key),
            PathStep::Index(index) => value.item(*index),
        })
    }

    fn or_absent<'a>(&self, part: Option<&'a Self>) -> &'a Self {
        part.unwrap_or(if self.is_unknown() { &UNKNOWN } else { &NULL })
    }

    /// This map or object with one entry set. Any other value is returned as it is.
    #[must_use]
    pub fn with(mut self, key: &str, value: impl Into<Self>) -> Self {
        if let Data::Map(_, entries) | Data::Object(entries) = &mut self.data {
            let entries = Arc::make_mut(entries);
            match entries.get_mut(key) {
                Some(entry) => *entry = value.into(),
                None => drop(entries.insert(key.to_owned(), value.into())),
            }
        }
        self.measured()
    }

    /// This value with the part at `path` changed. A path that leads nowhere changes nothing,
    /// and one that leads into a set, whose elements have no place, changes nothing either.
    #[must_use]
    pub fn update_at(mut self, path: &[PathStep], change: impl FnOnce(Self) -> Self) -> Self {
        let Some((step, rest)) = path.split_first() else { return change(self) };
        let part = match (&mut self.data, step) {
            (Data::Map(_, entries) | Data::Object(entries), PathStep::Key(key)) => {
                Arc::make_mut(entries).get_mut(key)
            }
            (Data::List(_, items) | Data::Tuple(items), PathStep::Index(index)) => {
                Arc::make_mut(items).get_mut(*index)
            }
            _ => None,
        };
        if let Some(part) = part {
            *part = std::mem::replace(part, Self::NULL).update_at(rest, change);
        }
        self.measured()
    }

    /// The items or entries directly inside this value.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let entries = self.entries().map(Named::as_slice).unwrap_or_default();
        self.items().unwrap_or_default().iter().chain(entries.iter().map(|(_, value)| value))
    }

    /// Whether `test` holds for this value or for any value inside it.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children().any(|child| child.any(test))
    }

    /// This value with each child changed. The change must keep the child's type.
    #[must_use]
    pub fn map_children(&self, mut change: impl FnMut(PathStep, &Self) -> Self) -> Self {
        let items = self.items().into_iter().flatten().enumerate();
        let entries = self.entries().into_iter().flatten();
        let changed = match &self.data {
            Data::List(ty, _) => Self::list(ty.clone(), items.map(by_index(&mut change))),
            Data::Set(ty, _) => Self::set(ty.clone(), items.map(by_index(&mut change))),
            Data::Tuple(_) => Self::tuple(items.map(by_index(&mut change))),
            Data::Map(ty, _) => Self::map(ty.clone(), entries.map(by_key(&mut change))),
            Data::Object(_) => Self::object(entries.map(by_key(&mut change))),
            _ => return self.clone(),
        };
        changed.marked(&self.marks)
    }
}

fn by_index(
    change: &mut impl FnMut(PathStep, &Value) -> Value,
) -> impl FnMut((usize, &Value)) -> Value {
    |(index, item)| change(PathStep::Index(index), item)
}

fn by_key(
    change: &mut impl FnMut(PathStep, &Value) -> Value,
) -> impl FnMut((&String, &Value)) -> (String, Value) {
    |(key, value)| (key.clone(), change(PathStep::Key(key.clone()), value))
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (&self.data, &other.data) {
            (Data::Null(_), Data::Null(_)) | (Data::Unknown(_), Data::Unknown(_)) => true,
            (Data::Bool(a), Data::Bool(b)) => a == b,
            (Data::Number(a), Data::Number(b)) => a == b,
            (Data::String(a), Data::String(b)) => a == b,
            (Data::List(_, a), Data::List(_, b))
            | (Data::Set(_, a), Data::Set(_, b))
            | (Data::Tuple(a), Data::Tuple(b)) => Arc::ptr_eq(a, b) || a == b,
            (Data::Map(_, a), Data::Map(_, b)) | (Data::Object(a), Data::Object(b)) => {
                Arc::ptr_eq(a, b) || a == b
            }
            _ => false,
        }
    }
}

impl Eq for Value {}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.marks.sensitive { f.write_str("(sensitive)") } else { self.data.fmt(f) }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::leaf(Data::Bool(value))
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Self::leaf(Data::Number(number))
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Number::from(number).into()
    }
}

impl From<usize> for Value {
    fn from(number: usize) -> Self {
        i64::try_from(number)
            .map_or_else(|_| Number::from(BigInt::from(number)), Number::from)
            .into()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::string(text)
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::string(text)
    }
}
