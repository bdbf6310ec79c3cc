//! `rsadecrypt`: PKCS #1 v1.5, with a key in PKCS #1, PKCS #8 or OpenSSH form.

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::{
    KeyPair, KeyPairComponents, Pkcs1PrivateDecryptingKey, PrivateDecryptingKey,
    PublicKeyComponents,
};
use hullform_model::Value;
use num_bigint::BigUint;

use crate::call::{Call, Fault, Outcome};
use crate::encoding::from_base64;

pub(super) fn decrypt(call: &Call) -> Outcome {
    let ciphertext = from_base64(call.text(0), 0)?;
    let key = read_key(call.text(1)).ok_or_else(|| {
        Fault::at(1, "not an RSA private key of 2048 to 8192 bits, in PEM, with no passphrase")
    })?;
    let mut buffer = vec![0; key.min_output_size()];
    let plain = (key.decrypt(&ciphertext, &mut buffer))
        .map_err(|_| Fault::at(0, "cannot be decrypted with this key"))?;
    Ok(Value::string(String::from_utf8_lossy(plain)))
}

fn read_key(text: &str) -> Option<Pkcs1PrivateDecryptingKey> {
    let block = pem::parse(text).ok()?;
    let pair = match block.tag() {
        "RSA PRIVATE KEY" => KeyPair::from_der(block.contents()).ok(),
        "PRIVATE KEY" => KeyPair::from_pkcs8(block.contents()).ok(),
        "OPENSSH PRIVATE KEY" => read_openssh(block.contents()),
        _ => None,
    };
    let key = PrivateDecryptingKey::from_pkcs8(pair?.as_der().ok()?.as_ref()).ok()?;
    Pkcs1PrivateDecryptingKey::new(key).ok()
}

fn read_openssh(file: &[u8]) -> Option<KeyPair> {
    let mut rest = file.strip_prefix(b"openssh-key-v1\0")?;
    let [b"none", _kdf, _kdf_options] = take_fields(&mut rest)? else { return None };
    rest = rest.strip_prefix(&1_u32.to_be_bytes())?;
    let [_public, private] = take_fields(&mut rest)?;
    let (_check, mut rest) = private.split_first_chunk::<8>()?;
    let [b"ssh-rsa", numbers @ ..] = take_fields::<7>(&mut rest)? else { return None };
    let [n, e, d, q_inverse, p, q] = numbers.map(BigUint::from_bytes_be);
    // OpenSSH leaves out the two exponents that speed up decryption.
    let reduced = |prime: &BigUint| (prime.bits() > 1).then(|| (&d % (prime - 1_u8)).to_bytes_be());
    let components = KeyPairComponents {
        public_key: PublicKeyComponents { n: n.to_bytes_be(), e: e.to_bytes_be() },
        d: d.to_bytes_be(),
        p: p.to_bytes_be(),
        q: q.to_bytes_be(),
        dP: reduced(&p)?,
        dQ: reduced(&q)?,
        qInv: q_inverse.to_bytes_be(),
    };
    KeyPair::from_components(&components).ok()
}

/// Byte strings, each after its length.
fn take_fields<'a, const N: usize>(rest: &mut &'a [u8]) -> Option<[&'a [u8]; N]> {
    let mut fields = [&[][..]; N];
    for field in &mut fields {
        let (length, after) = rest.split_first_chunk()?;
        (*field, *rest) = after.split_at_checked(u32::from_be_bytes(*length) as usize)?;
    }
    Some(fields)
}
