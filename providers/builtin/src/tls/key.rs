//! Generates keys, as the plain numbers that every file format is made from.

use aws_lc_rs::encoding::{AsBigEndian, AsDer};
use aws_lc_rs::rsa;
use aws_lc_rs::signature::{self, EcdsaKeyPair, Ed25519KeyPair, KeyPair};
use p224::elliptic_curve::sec1::ToEncodedPoint;

/// All numbers are big-endian.
pub(super) enum Key {
    Rsa(Rsa),
    Ecdsa { curve: Curve, scalar: Vec<u8>, point: Vec<u8> },
    Ed25519 { seed: Vec<u8>, public: Vec<u8> },
}

/// The numbers are in their shortest signed form, which DER and SSH share.
pub(super) struct Rsa {
    pub(super) pkcs1: Vec<u8>,
    pub(super) n: Vec<u8>,
    pub(super) e: Vec<u8>,
    pub(super) d: Vec<u8>,
    pub(super) p: Vec<u8>,
    pub(super) q: Vec<u8>,
    pub(super) q_inverse: Vec<u8>,
}

#[derive(Clone, Copy)]
pub(super) enum Curve {
    P224,
    P256,
    P384,
    P521,
}

impl Key {
    pub(super) fn rsa(size: rsa::KeySize) -> Option<Self> {
        let pkcs8 = rsa::KeyPair::generate(size).ok()?.as_der().ok()?;
        let pkcs1 = yasna::parse_der(pkcs8.as_ref(), |reader| {
            reader.read_sequence(|fields| {
                let (_version, _algorithm) = (fields.next().read_u8()?, fields.next().read_der()?);
                fields.next().read_bytes()
            })
        });
        let pkcs1 = pkcs1.ok()?;
        let numbers = yasna::parse_der(&pkcs1, |reader| {
            reader.collect_sequence_of(|number| Ok(number.read_bigint_bytes()?.0))
        });
        let [_version, n, e, d, p, q, _dp, _dq, q_inverse] = numbers.ok()?.try_into().ok()?;
        Some(Self::Rsa(Rsa { pkcs1, n, e, d, p, q, q_inverse }))
    }

    pub(super) fn ecdsa(curve: Curve) -> Option<Self> {
        let pair = EcdsaKeyPair::generate(match curve {
            Curve::P224 => return Self::p224(),
            Curve::P256 => &signature::ECDSA_P256_SHA256_ASN1_SIGNING,
            Curve::P384 => &signature::ECDSA_P384_SHA384_ASN1_SIGNING,
            Curve::P521 => &signature::ECDSA_P521_SHA512_ASN1_SIGNING,
        });
        let pair = pair.ok()?;
        let scalar = pair.private_key().as_be_bytes().ok()?.as_ref().to_vec();
        Some(Self::Ecdsa { curve, scalar, point: pair.public_key().as_ref().to_vec() })
    }

    /// Terraform's default curve, which aws-lc-rs does not offer.
    fn p224() -> Option<Self> {
        // Fewer than one draw in 2^112 lies outside the group.
        let scalar: [u8; 28] = rand::random();
        let point = p224::SecretKey::from_slice(&scalar).ok()?.public_key().to_encoded_point(false);
        let point = point.as_bytes().to_vec();
        Some(Self::Ecdsa { curve: Curve::P224, scalar: scalar.to_vec(), point })
    }

    pub(super) fn ed25519() -> Option<Self> {
        let pair = Ed25519KeyPair::generate().ok()?;
        let seed = pair.seed().ok()?.as_be_bytes().ok()?.as_ref().to_vec();
        Some(Self::Ed25519 { seed, public: pair.public_key().as_ref().to_vec() })
    }
}
