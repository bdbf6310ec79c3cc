//! Text in character encodings other than UTF-8, under their IANA names.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::{from_base64, to_base64};
use crate::call::{Call, Fault, Outcome};

const ASCII_NAMES: &[&str] = &["us-ascii", "us", "ansi_x3.4-1968", "iso646-us", "csascii"];
const LATIN_1_NAMES: &[&str] = &[
    "iso-8859-1",
    "iso_8859-1",
    "iso_8859-1:1987",
    "latin1",
    "l1",
    "ibm819",
    "cp819",
    "csisolatin1",
];

/// `encoding_rs` follows browsers, which read ASCII and Latin-1 as Windows-1252
/// and write no UTF-16.
#[derive(Clone, Copy)]
enum Charset {
    /// Each byte, up to this one, is the character of that number.
    Direct(u8),
    /// Big-endian behind a byte-order mark, unless the mark says otherwise.
    MarkedUtf16,
    Other(&'static Encoding),
}

impl Charset {
    fn of(call: &Call) -> Outcome<Self> {
        let name = call.text(1).trim().to_lowercase();
        let is_meant = |found: &&'static Encoding| {
            ![UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252].contains(found)
                || found.name().eq_ignore_ascii_case(&name)
        };
        Ok(match name.as_str() {
            name if ASCII_NAMES.contains(&name) => Self::Direct(0x7f),
            name if LATIN_1_NAMES.contains(&name) => Self::Direct(0xff),
            "utf-16" => Self::MarkedUtf16,
            name => Self::Other(
                (Encoding::for_label_no_replacement(name.as_bytes()).filter(is_meant))
                    .ok_or_else(|| call.reject(1, "not the IANA name of a supported encoding"))?,
            ),
        })
    }

    fn encode(self, text: &str) -> Option<Vec<u8>> {
        let utf16 =
            |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
        match self {
            Self::Direct(last) => {
                text.chars().map(|c| u8::try_from(c).ok().filter(|byte| *byte <= last)).collect()
            }
            Self::MarkedUtf16 if text.is_empty() => Some(Vec::new()),
            Self::MarkedUtf16 => Some(utf16(&format!("\u{feff}{text}"), u16::to_be_bytes)),
            Self::Other(encoding) if encoding == UTF_16BE => Some(utf16(text, u16::to_be_bytes)),
            Self::Other(encoding) if encoding == UTF_16LE => Some(utf16(text, u16::to_le_bytes)),
            Self::Other(encoding) => {
                let (bytes, _, lossy) = encoding.encode(text);
                (!lossy && is_assigned(encoding, text)).then(|| bytes.into_owned())
            }
        }
    }

    fn decode(self, bytes: &[u8]) -> Option<String> {
        match self {
            Self::Direct(last) => {
                bytes.iter().map(|byte| (*byte <= last).then_some(char::from(*byte))).collect()
            }
            Self::MarkedUtf16 => match bytes {
                [0xff, 0xfe, rest @ ..] => Self::Other(UTF_16LE).decode(rest),
                [0xfe, 0xff, rest @ ..] | rest => Self::Other(UTF_16BE).decode(rest),
            },
            Self::Other(encoding) => {
                let (text, _) = encoding.decode_without_bom_handling(bytes);
                let is_whole = !text.contains(char::REPLACEMENT_CHARACTER);
                (is_whole && is_assigned(encoding, &text)).then(|| text.into_owned())
            }
        }
    }
}

/// Browsers fill the gaps in Windows code pages with control characters.
fn is_assigned(encoding: &'static Encoding, text: &str) -> bool {
    !(encoding.name().starts_with("windows") && text.contains(|c| matches!(c, '\u{80}'..='\u{9f}')))
}

pub(super) fn encode(call: &Call) -> Outcome {
    let bytes = Charset::of(call)?.encode(call.text(0));
    bytes.map(to_base64).ok_or_else(|| Fault::at(0, "has a character that the encoding lacks"))
}

pub(super) fn decode(call: &Call) -> Outcome {
    let text = Charset::of(call)?.decode(&from_base64(call.text(0), 0)?);
    Ok(text.ok_or_else(|| Fault::at(0, "has bytes that mean nothing in the encoding"))?.into())
}
