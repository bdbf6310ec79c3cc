//! The built-in functions of the language, except `try` and `can`, which take expressions.
//!
//! Each family is a table of signatures beside the bodies. A signature says how much of null,
//! unknown and marked arguments its body wants to see, and [`Function::call`] deals with the rest.
//! Files are reached only through a [`Context`].

mod call;
mod collection;
mod conversion;
mod crypto;
mod datetime;
mod encoding;
mod files;
mod format;
mod function;
mod limits;
mod network;
mod numeric;
mod pattern;
mod scan;
mod signature;
mod string;

use std::sync::LazyLock;

use foldhash::HashMap;
use hullform_model::{Diagnostic, Value};

pub use encoding::json::decode_json;
pub use function::Function;

/// What functions may know of the world around them.
pub trait Context {
    /// The bytes of a file. A relative path starts from the root module's folder.
    fn read_file(&self, path: &str) -> std::io::Result<std::sync::Arc<[u8]>>;
    /// Whether `path` is a file. Anything else that exists there is an error.
    fn file_exists(&self, path: &str) -> std::io::Result<bool>;
    /// Every file below a folder, relative to it, with `/` between the parts.
    fn list_files(&self, folder: &str) -> std::io::Result<Vec<String>>;
    /// The root module's folder, as an absolute path.
    fn working_dir(&self) -> &str;
    fn home_dir(&self) -> Option<&str>;
    /// When the plan was made, in RFC 3339. `None` while only validating.
    fn plan_time(&self) -> Option<&str>;
    /// Until apply, a function whose result differs from call to call gives an unknown.
    fn is_applying(&self) -> bool;
    /// Renders template text with the entries of `variables`, which may hold unknowns and marks.
    fn render(&self, name: &str, text: &str, variables: &Value) -> Result<Value, Diagnostic>;
}

/// Why a call failed.
#[derive(Debug)]
pub struct CallError {
    /// The position of the argument at fault, if one is.
    pub argument: Option<usize>,
    /// Never quotes a sensitive value.
    pub message: String,
}

const FAMILIES: &[&[Function]] = &[
    collection::mapping::FUNCTIONS,
    collection::search::FUNCTIONS,
    collection::sequence::FUNCTIONS,
    collection::set::FUNCTIONS,
    conversion::FUNCTIONS,
    crypto::FUNCTIONS,
    datetime::FUNCTIONS,
    encoding::FUNCTIONS,
    encoding::manifest::FUNCTIONS,
    files::FUNCTIONS,
    format::FUNCTIONS,
    network::FUNCTIONS,
    numeric::FUNCTIONS,
    pattern::FUNCTIONS,
    string::FUNCTIONS,
];

static BY_NAME: LazyLock<HashMap<&str, &Function>> = LazyLock::new(|| {
    FAMILIES.iter().copied().flatten().map(|function| (function.name(), function)).collect()
});

pub fn find(name: &str) -> Option<&'static Function> {
    BY_NAME.get(name).copied()
}

/// Every function's name, in alphabetical order.
pub fn names() -> impl Iterator<Item = &'static str> {
    let mut names: Vec<_> = BY_NAME.keys().copied().collect();
    names.sort_unstable();
    names.into_iter()
}
