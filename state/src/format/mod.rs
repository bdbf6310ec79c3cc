//! What is on disk. Changing a type here needs a new format number, and for state a migration.

pub(crate) mod plan;
pub(crate) mod state;
pub(crate) mod value;

use serde::Deserialize;

/// Parses JSON that we wrote. Values nest deeper than serde_json allows by default.
pub(crate) fn parse<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> serde_json::Result<T> {
    // Watching the stack is slow, and seldom needed.
    if let Ok(shallow) = serde_json::from_slice(bytes) {
        return Ok(shallow);
    }
    let mut deserializer = serde_json::Deserializer::from_slice(bytes);
    deserializer.disable_recursion_limit();
    let parsed = T::deserialize(serde_stacker::Deserializer::new(&mut deserializer))?;
    deserializer.end().map(|()| parsed)
}

fn convert<A: Into<B>, B, C: FromIterator<B>>(items: impl IntoIterator<Item = A>) -> C {
    items.into_iter().map(Into::into).collect()
}

/// Declares a field-less enum for a format, and its conversions from and to the model's.
macro_rules! mirror_enum {
    ($name:ident = $model:ty { $($variant:ident),* }) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "snake_case")]
        enum $name { $($variant),* }

        impl From<$model> for $name {
            fn from(value: $model) -> Self {
                match value { $(<$model>::$variant => Self::$variant),* }
            }
        }

        impl From<$name> for $model {
            fn from(value: $name) -> Self {
                match value { $($name::$variant => Self::$variant),* }
            }
        }
    };
}

/// Declares a struct for a format, and its conversions from and to the model's. Each field is
/// the `same`, or converted as `one`, `optional`, `each` or `values`. A field that the model gains
/// or loses fails to compile here, which is the moment to think about the format.
macro_rules! mirror_struct {
    ($vis:vis $name:ident = $model:path { $($(#[$meta:meta])* $field:ident: $how:ident $ty:ty),* $(,)? }) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        $vis struct $name { $($(#[$meta])* $field: $ty),* }

        impl From<$model> for $name {
            fn from(value: $model) -> Self {
                Self { $($field: mirror_struct!(@$how value.$field)),* }
            }
        }

        impl From<$name> for $model {
            fn from(value: $name) -> Self {
                Self { $($field: mirror_struct!(@$how value.$field)),* }
            }
        }
    };
    (@same $value:expr) => { $value };
    (@one $value:expr) => { $value.into() };
    (@optional $value:expr) => { $value.map(Into::into) };
    (@each $value:expr) => { $crate::format::convert($value) };
    (@values $value:expr) => { $value.into_iter().map(|(key, value)| (key, value.into())).collect() };
}

use {mirror_enum, mirror_struct};
