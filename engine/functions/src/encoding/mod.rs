//! Turning values into text and bytes, and back.

mod charset;
mod csv;
pub(crate) mod json;
pub(crate) mod manifest;
mod yaml;

use std::io::{Read, Write};

use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use base64::prelude::BASE64_STANDARD;
use base64::{Engine, alphabet};
use flate2::read::MultiGzDecoder;
use flate2::write::DeflateEncoder;
use flate2::{Compression, Crc};
use hullform_model::value::Holes;
use hullform_model::{Type, Value};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::call::{Call, Fault, Outcome};
use crate::signature::{ANY, Kind, Parameter, STRING, Sees};
use crate::string::unary;
use crate::{Function, limits};

const DOCUMENT: Parameter = ANY.nullable().unknowns(Sees::Anywhere);

pub(crate) const FUNCTIONS: &[Function] = &[
    unary("base64decode", base64decode),
    unary("base64encode", |call| Ok(to_base64(call.text(0)))),
    unary("base64gunzip", base64gunzip),
    unary("base64gzip", base64gzip),
    unary("urldecode", urldecode),
    unary("urlencode", urlencode),
    Function::new("textdecodebase64", &[STRING, STRING], Kind::String, charset::decode),
    Function::new("textencodebase64", &[STRING, STRING], Kind::String, charset::encode),
    Function::new("csvdecode", &[STRING], Kind::Any, |call| csv::decode(call.text(0))),
    Function::new("jsondecode", &[STRING], Kind::Any, |call| json::decode(call.text(0))),
    Function::new("yamldecode", &[STRING], Kind::Any, |call| yaml::decode(call.text(0))),
    Function::new("jsonencode", &[DOCUMENT], Kind::String, jsonencode),
    Function::new("yamlencode", &[DOCUMENT], Kind::String, yamlencode),
];

fn jsonencode(call: &Call) -> Outcome {
    keeping_shape(&call[0], |value| json::encode_json(value, 0))
}

fn yamlencode(call: &Call) -> Outcome {
    keeping_shape(&call[0], |value| Ok(yaml::encode(value)))
}

/// Encodes `value` with a hole in the text for each unknown in it.
fn keeping_shape(value: &Value, encode: impl Fn(&Value) -> Outcome<String>) -> Outcome {
    // A quoted hole would tell a provider that the whole document is a string.
    if value.as_unknown().is_some_and(|unknown| unknown.ty != Type::String) {
        return Ok(Value::unknown(Type::String));
    }
    let mut holes = Holes::new();
    let text = encode(&holes.fill(value))?;
    Ok(holes.restore(&text))
}

pub(crate) fn to_base64(bytes: impl AsRef<[u8]>) -> Value {
    BASE64_STANDARD.encode(bytes).into()
}

/// Decodes an argument as Go does: padding is required, and line breaks are skipped.
pub(crate) fn from_base64(text: &str, at: usize) -> Outcome<Vec<u8>> {
    const LENIENT: GeneralPurpose = GeneralPurpose::new(
        &alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
    );
    (LENIENT.decode(text.replace(['\r', '\n'], "")))
        .map_err(|error| Fault::at(at, "invalid Base64").because(error))
}

fn base64decode(call: &Call) -> Outcome {
    let text = String::from_utf8(from_base64(call.text(0), 0)?);
    Ok(text.map_err(|_| Fault::at(0, "the decoded bytes are not UTF-8"))?.into())
}

/// Frames the stream as Terraform does, so that the results agree wherever the compressors do.
fn base64gzip(call: &Call) -> Outcome {
    const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
    const EMPTY_LAST_BLOCK: [u8; 5] = [1, 0, 0, 0xff, 0xff];
    let text = call.text(0).as_bytes();
    let mut encoder = DeflateEncoder::new(HEADER.to_vec(), Compression::default());
    (encoder.write_all(text).and_then(|()| encoder.flush()))
        .map_err(|error| Fault::new("cannot compress").because(error))?;
    let mut crc = Crc::new();
    crc.update(text);
    let (sum, length) = (crc.sum().to_le_bytes(), crc.amount().to_le_bytes());
    Ok(to_base64([encoder.get_ref().as_slice(), &EMPTY_LAST_BLOCK, &sum, &length].concat()))
}

fn base64gunzip(call: &Call) -> Outcome {
    let packed = from_base64(call.text(0), 0)?;
    let mut text = Vec::new();
    (MultiGzDecoder::new(packed.as_slice()).take(limits::TEXT as u64 + 1).read_to_end(&mut text))
        .map_err(|error| Fault::at(0, "invalid gzip data").because(error))?;
    limits::check_text(text.len())?;
    Ok(Value::string(String::from_utf8_lossy(&text)))
}

fn urlencode(call: &Call) -> Outcome {
    const RESERVED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b' ');
    Ok(utf8_percent_encode(call.text(0), RESERVED).to_string().replace(' ', "+").into())
}

fn urldecode(call: &Call) -> Outcome {
    let text = call.text(0).replace('+', " ");
    let is_escape = |after: &str| after.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    if !text.split('%').skip(1).all(is_escape) {
        return Err(call.reject(0, "a `%` is not followed by two hexadecimal digits"));
    }
    Ok(Value::string(percent_decode_str(&text).decode_utf8_lossy()))
}
