//! A key as OpenSSH writes it.

use aws_lc_rs::digest::{SHA256, digest};
use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use md5::{Digest, Md5};
use num_bigint::{BigInt, Sign};

use super::armor;
use super::key::{Curve, Key, Rsa};

/// The block size to which even an unencrypted private section is padded.
const BLOCK: usize = 8;

#[derive(Default)]
pub(super) struct Forms {
    pub(super) private: String,
    /// A line for `authorized_keys`.
    pub(super) public: String,
    pub(super) md5: String,
    pub(super) sha256: String,
}

impl Forms {
    /// `None` for P-224, which SSH does not have.
    pub(super) fn of(key: &Key) -> Option<Self> {
        let (kind, public, private) = match key {
            Key::Rsa(Rsa { n, e, d, p, q, q_inverse, .. }) => {
                ("ssh-rsa".to_owned(), fields(&[e, n]), fields(&[n, e, d, q_inverse, p, q]))
            }
            Key::Ecdsa { curve, scalar, point } => {
                let name = match curve {
                    Curve::P224 => return None,
                    Curve::P256 => "nistp256",
                    Curve::P384 => "nistp384",
                    Curve::P521 => "nistp521",
                };
                let scalar = BigInt::from_bytes_be(Sign::Plus, scalar).to_signed_bytes_be();
                let private = fields(&[name.as_bytes(), point, &scalar]);
                (format!("ecdsa-sha2-{name}"), fields(&[name.as_bytes(), point]), private)
            }
            Key::Ed25519 { seed, public } => {
                let both = [seed.as_slice(), public].concat();
                ("ssh-ed25519".to_owned(), fields(&[public]), fields(&[public, &both]))
            }
        };
        let [public, private] =
            [public, private].map(|key| [fields(&[kind.as_bytes()]), key].concat());
        let md5: Vec<String> = Md5::digest(&public).iter().map(|b| format!("{b:02x}")).collect();
        Some(Self {
            private: armor("OPENSSH PRIVATE KEY", key_file(&public, &private)),
            public: format!("{kind} {}\n", BASE64_STANDARD.encode(&public)),
            md5: md5.join(":"),
            sha256: format!("SHA256:{}", BASE64_STANDARD_NO_PAD.encode(digest(&SHA256, &public))),
        })
    }
}

/// A file of one key, with no passphrase and no comment.
fn key_file(public: &[u8], private: &[u8]) -> Vec<u8> {
    let check: [u8; 4] = rand::random();
    let comment = fields(&[b""]);
    let mut section = [&check, &check, private, &comment].concat();
    let padding = section.len().next_multiple_of(BLOCK) - section.len();
    section.extend(1..=padding as u8);
    let (encryption, count) = (fields(&[b"none", b"none", b""]), 1_u32.to_be_bytes());
    [b"openssh-key-v1\0".as_slice(), &encryption, &count, &fields(&[public, &section])].concat()
}

/// Each part after its length.
fn fields(parts: &[&[u8]]) -> Vec<u8> {
    let field = |part: &&[u8]| [&(part.len() as u32).to_be_bytes(), *part].concat();
    parts.iter().flat_map(field).collect()
}
