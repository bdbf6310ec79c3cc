//! A line of JSON behind its checksum, so that damage is told from data.

use serde::{Deserialize, Serialize};

use crate::format::parse;

pub(crate) fn encode(value: &impl Serialize) -> std::io::Result<Vec<u8>> {
    let json = serde_json::to_vec(value)?;
    Ok([format!("{:08x} ", crc32fast::hash(&json)).as_bytes(), &json, b"\n"].concat())
}

/// The JSON of a line that is whole and unchanged.
pub(crate) fn intact(line: &[u8]) -> Option<&[u8]> {
    let (checksum, json) = line.strip_suffix(b"\n")?.split_at_checked(9)?;
    (checksum == format!("{:08x} ", crc32fast::hash(json)).as_bytes()).then_some(json)
}

/// The error never quotes the line, which may hold secrets.
pub(crate) fn decode<'a, T: Deserialize<'a>>(line: &'a [u8]) -> Result<T, &'static str> {
    parse(intact(line).ok_or("its checksum is wrong")?)
        .map_err(|_| "it is not in the expected form")
}
