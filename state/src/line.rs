//! A line of JSON behind its checksum, so that damage is told from data.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::cipher::Key;
use crate::format::parse;

/// An error is a clause that never quotes the line, which may hold secrets.
type Decoded<T> = Result<T, &'static str>;

const MALFORMED: &str = "it is not in the expected form";

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    let json = to_json(value);
    [checksum(&json).as_bytes(), &json, b"\n"].concat()
}

fn checksum(json: &[u8]) -> String {
    format!("{:08x} ", crc32fast::hash(json))
}

pub(crate) fn decode<T: DeserializeOwned>(line: &[u8]) -> Decoded<T> {
    parse(intact(line).ok_or("its checksum is wrong")?).map_err(|_| MALFORMED)
}

/// With a key, the line's JSON is a string that seals the value's.
pub(crate) fn seal(value: &impl Serialize, key: Option<&Key>, context: &[u8]) -> Vec<u8> {
    key.map_or_else(|| encode(value), |key| encode(&key.seal(&to_json(value), context)))
}

pub(crate) fn open<T: DeserializeOwned>(
    line: &[u8],
    key: Option<&Key>,
    context: &[u8],
) -> Decoded<T> {
    let Some(key) = key else { return decode(line) };
    let json = key.open(&decode::<String>(line)?, context).ok_or("it was altered or moved")?;
    parse(&json).map_err(|_| MALFORMED)
}

/// The JSON of a line that is whole and unchanged.
fn intact(line: &[u8]) -> Option<&[u8]> {
    let (start, json) = line.strip_suffix(b"\n")?.split_at_checked(9)?;
    (start == checksum(json).as_bytes()).then_some(json)
}

/// Each with its line break, if it has one.
pub(crate) fn split(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', bytes).map(|at| at + 1).chain([bytes.len()]);
    let lines = ends.map(move |end| &bytes[std::mem::replace(&mut start, end)..end]);
    lines.filter(|line| !line.is_empty())
}

fn to_json(value: &impl Serialize) -> Vec<u8> {
    let mut json = Vec::with_capacity(1024);
    serde_json::to_writer(&mut json, value).expect("the formats' maps all have text for keys");
    json
}
