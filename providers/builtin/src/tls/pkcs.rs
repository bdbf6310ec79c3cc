//! A key's DER forms: PKCS #1, SEC 1, PKCS #8 and X.509.

use yasna::models::ObjectIdentifier;
use yasna::{DERWriter, DERWriterSeq, Tag, construct_der};

use super::key::{Curve, Key};

const RSA: &[u64] = &[1, 2, 840, 113_549, 1, 1, 1];
const ELLIPTIC_CURVE: &[u64] = &[1, 2, 840, 10_045, 2, 1];
const ED25519: &[u64] = &[1, 3, 101, 112];

/// The algorithm's own form and its PEM label. Ed25519 has none but PKCS #8.
pub(super) fn traditional(key: &Key) -> (&'static str, Vec<u8>) {
    match key {
        Key::Rsa(rsa) => ("RSA PRIVATE KEY", rsa.pkcs1.clone()),
        Key::Ecdsa { curve, scalar, point } => {
            ("EC PRIVATE KEY", sec1(scalar, Some(*curve), point))
        }
        Key::Ed25519 { .. } => ("PRIVATE KEY", pkcs8(key)),
    }
}

pub(super) fn pkcs8(key: &Key) -> Vec<u8> {
    let private = match key {
        Key::Rsa(rsa) => rsa.pkcs1.clone(),
        Key::Ecdsa { scalar, point, .. } => sec1(scalar, None, point),
        Key::Ed25519 { seed, .. } => construct_der(|writer| writer.write_bytes(seed)),
    };
    sequence(|fields| {
        fields.next().write_u8(0);
        write_algorithm(fields.next(), key);
        fields.next().write_bytes(&private);
    })
}

pub(super) fn public(key: &Key) -> Vec<u8> {
    let public = match key {
        Key::Rsa(rsa) => sequence(|fields| {
            fields.next().write_bigint_bytes(&rsa.n, true);
            fields.next().write_bigint_bytes(&rsa.e, true);
        }),
        Key::Ecdsa { point: public, .. } | Key::Ed25519 { public, .. } => public.clone(),
    };
    sequence(|fields| {
        write_algorithm(fields.next(), key);
        write_bits(fields.next(), &public);
    })
}

fn sec1(scalar: &[u8], curve: Option<Curve>, point: &[u8]) -> Vec<u8> {
    sequence(|fields| {
        fields.next().write_u8(1);
        fields.next().write_bytes(scalar);
        if let Some(curve) = curve {
            fields.next().write_tagged(Tag::context(0), |writer| write_curve(writer, curve));
        }
        fields.next().write_tagged(Tag::context(1), |writer| write_bits(writer, point));
    })
}

fn sequence(write_fields: impl FnOnce(&mut DERWriterSeq<'_>)) -> Vec<u8> {
    construct_der(|writer| writer.write_sequence(write_fields))
}

fn write_algorithm(writer: DERWriter<'_>, key: &Key) {
    writer.write_sequence(|fields| match key {
        Key::Rsa(_) => {
            write_oid(fields.next(), RSA);
            fields.next().write_null();
        }
        Key::Ecdsa { curve, .. } => {
            write_oid(fields.next(), ELLIPTIC_CURVE);
            write_curve(fields.next(), *curve);
        }
        Key::Ed25519 { .. } => write_oid(fields.next(), ED25519),
    });
}

fn write_curve(writer: DERWriter<'_>, curve: Curve) {
    let oid: &[u64] = match curve {
        Curve::P224 => &[1, 3, 132, 0, 33],
        Curve::P256 => &[1, 2, 840, 10_045, 3, 1, 7],
        Curve::P384 => &[1, 3, 132, 0, 34],
        Curve::P521 => &[1, 3, 132, 0, 35],
    };
    write_oid(writer, oid);
}

fn write_oid(writer: DERWriter<'_>, oid: &[u64]) {
    writer.write_oid(&ObjectIdentifier::from_slice(oid));
}

fn write_bits(writer: DERWriter<'_>, bytes: &[u8]) {
    writer.write_bitvec_bytes(bytes, bytes.len() * 8);
}
