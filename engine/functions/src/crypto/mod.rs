//! Hashes, identifiers and decryption.

mod rsa;

use aws_lc_rs::digest::{SHA1_FOR_LEGACY_USE_ONLY, SHA256, SHA512, digest};
use hullform_model::Value;
use md5::{Digest, Md5};
use uuid::Uuid;

use crate::Function;
use crate::call::{Call, Fault, Outcome};
use crate::encoding::to_base64;
use crate::files::read;
use crate::signature::{Kind, NUMBER, STRING};
use crate::string::unary;

const DEFAULT_BCRYPT_COST: u32 = 10;
/// Each step doubles the time, and this one takes about a minute.
const MAX_BCRYPT_COST: i64 = 20;
const MAX_BCRYPT_BYTES: usize = 72;

pub(crate) const FUNCTIONS: &[Function] = &[
    unary("base64sha256", |call| Ok(base64sha256(call.text(0).as_bytes()))),
    unary("base64sha512", |call| Ok(base64sha512(call.text(0).as_bytes()))),
    unary("md5", |call| Ok(md5(call.text(0).as_bytes()))),
    unary("sha1", |call| Ok(sha1(call.text(0).as_bytes()))),
    unary("sha256", |call| Ok(sha256(call.text(0).as_bytes()))),
    unary("sha512", |call| Ok(sha512(call.text(0).as_bytes()))),
    unary("filebase64sha256", |call| Ok(base64sha256(&read(call)?))),
    unary("filebase64sha512", |call| Ok(base64sha512(&read(call)?))),
    unary("filemd5", |call| Ok(md5(&read(call)?))),
    unary("filesha1", |call| Ok(sha1(&read(call)?))),
    unary("filesha256", |call| Ok(sha256(&read(call)?))),
    unary("filesha512", |call| Ok(sha512(&read(call)?))),
    Function::new("bcrypt", &[STRING, NUMBER], Kind::String, bcrypt).optional_after(1).impure(),
    Function::new("rsadecrypt", &[STRING, STRING], Kind::String, rsa::decrypt),
    Function::new("uuid", &[], Kind::String, |_| Ok(Uuid::new_v4().to_string().into())).impure(),
    Function::new("uuidv5", &[STRING, STRING], Kind::String, uuidv5),
];

fn base64sha256(bytes: &[u8]) -> Value {
    to_base64(digest(&SHA256, bytes))
}

fn base64sha512(bytes: &[u8]) -> Value {
    to_base64(digest(&SHA512, bytes))
}

fn md5(bytes: &[u8]) -> Value {
    hex::encode(Md5::digest(bytes)).into()
}

fn sha1(bytes: &[u8]) -> Value {
    hex::encode(digest(&SHA1_FOR_LEGACY_USE_ONLY, bytes)).into()
}

fn sha256(bytes: &[u8]) -> Value {
    hex::encode(digest(&SHA256, bytes)).into()
}

fn sha512(bytes: &[u8]) -> Value {
    hex::encode(digest(&SHA512, bytes)).into()
}

fn bcrypt(call: &Call) -> Outcome {
    let cost = match call.arguments.get(1).map(|_| call.integer(1)).transpose()? {
        None | Some(..4) => DEFAULT_BCRYPT_COST,
        Some(cost @ 4..=MAX_BCRYPT_COST) => cost as u32,
        Some(_) => return Err(Fault::at(1, format!("exceeds the limit of {MAX_BCRYPT_COST}"))),
    };
    if call.text(0).len() > MAX_BCRYPT_BYTES {
        return Err(Fault::at(0, format!("bcrypt takes at most {MAX_BCRYPT_BYTES} bytes")));
    }
    let hash = bcrypt::hash_with_result(call.text(0), cost)
        .map_err(|error| Fault::new("cannot hash").because(error))?;
    Ok(hash.format_for_version(bcrypt::Version::TwoA).into())
}

fn uuidv5(call: &Call) -> Outcome {
    let namespace = match call.text(0) {
        "dns" => Uuid::NAMESPACE_DNS,
        "url" => Uuid::NAMESPACE_URL,
        "oid" => Uuid::NAMESPACE_OID,
        "x500" => Uuid::NAMESPACE_X500,
        other => other.parse().map_err(|_| call.reject(0, "not dns, url, oid, x500 or a UUID"))?,
    };
    Ok(Uuid::new_v5(&namespace, call.text(1).as_bytes()).to_string().into())
}
