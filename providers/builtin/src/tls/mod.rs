//! `tls_private_key`.

mod key;
mod openssh;
mod pkcs;

use aws_lc_rs::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use hullform_model::schema::{Attribute, Block};
use hullform_model::{Diagnostic, Diagnostics, Type, Value};
use pem::{EncodeConfig, LineEnding, Pem};

use crate::resource::{Resource, invalid, text};
use key::{Curve, Key};

pub(crate) struct PrivateKey;

impl Resource for PrivateKey {
    fn name(&self) -> &'static str {
        "tls_private_key"
    }

    fn schema(&self) -> Block {
        let public = Attribute::computed(Type::String);
        let private = public.clone().sensitive();
        Block::new()
            .attribute("algorithm", Attribute::required(Type::String))
            .attribute("rsa_bits", Attribute::defaulted(2048_i64))
            .attribute("ecdsa_curve", Attribute::defaulted("P224"))
            .attribute("private_key_pem", private.clone())
            .attribute("private_key_pem_pkcs8", private.clone())
            .attribute("private_key_openssh", private)
            .attribute("public_key_pem", public.clone())
            .attribute("public_key_openssh", public.clone())
            .attribute("public_key_fingerprint_md5", public.clone())
            .attribute("public_key_fingerprint_sha256", public.clone())
            .attribute("id", public)
    }

    fn validate(&self, config: &Value) -> Diagnostics {
        let mut problems = Diagnostics::new();
        match config.get("algorithm").as_str() {
            Some("RSA") if config.get("rsa_bits").as_number().is_some() => {
                problems.keep(rsa_size(config));
            }
            None | Some("RSA" | "ECDSA" | "ED25519") => {}
            Some(_) => problems.push(invalid("algorithm", "be RSA, ECDSA or ED25519")),
        }
        if config.get("ecdsa_curve").as_str().is_some() {
            problems.keep(curve(config));
        }
        problems
    }

    fn create(&self, planned: Value) -> Result<Value, Diagnostic> {
        let key = match text(&planned, "algorithm") {
            "RSA" => Key::rsa(rsa_size(&planned)?),
            "ECDSA" => Key::ecdsa(curve(&planned)?),
            _ => Key::ed25519(),
        };
        let key = key.ok_or_else(|| Diagnostic::error("cannot generate the key"))?;
        let (label, traditional) = pkcs::traditional(&key);
        let public = pkcs::public(&key);
        let ssh = openssh::Forms::of(&key).unwrap_or_default();
        Ok(planned
            .with("id", hex::encode(digest(&SHA1_FOR_LEGACY_USE_ONLY, &public)))
            .with("private_key_pem", armor(label, traditional))
            .with("private_key_pem_pkcs8", armor("PRIVATE KEY", pkcs::pkcs8(&key)))
            .with("private_key_openssh", ssh.private)
            .with("public_key_pem", armor("PUBLIC KEY", public))
            .with("public_key_openssh", ssh.public)
            .with("public_key_fingerprint_md5", ssh.md5)
            .with("public_key_fingerprint_sha256", ssh.sha256))
    }
}

fn rsa_size(object: &Value) -> Result<aws_lc_rs::rsa::KeySize, Diagnostic> {
    use aws_lc_rs::rsa::KeySize;
    match object.get("rsa_bits").as_i64() {
        Some(2048) => Ok(KeySize::Rsa2048),
        Some(3072) => Ok(KeySize::Rsa3072),
        Some(4096) => Ok(KeySize::Rsa4096),
        Some(8192) => Ok(KeySize::Rsa8192),
        _ => Err(invalid("rsa_bits", "be 2048, 3072, 4096 or 8192")),
    }
}

fn curve(object: &Value) -> Result<Curve, Diagnostic> {
    match text(object, "ecdsa_curve") {
        "P224" => Ok(Curve::P224),
        "P256" => Ok(Curve::P256),
        "P384" => Ok(Curve::P384),
        "P521" => Ok(Curve::P521),
        _ => Err(invalid("ecdsa_curve", "be P224, P256, P384 or P521")),
    }
}

fn armor(label: &str, contents: Vec<u8>) -> String {
    let unix = EncodeConfig::new().set_line_ending(LineEnding::LF);
    pem::encode_config(&Pem::new(label, contents), unix)
}
