//! The forms of a `tls_private_key` all hold one key.

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::signature::{self, EcdsaKeyPair, Ed25519KeyPair, KeyPair, RsaKeyPair};
use hullform_model::provider::Object;
use serde_json::json;

use crate::harness::{Subject, check};

fn der(key: &Object, name: &str) -> Vec<u8> {
    pem::parse(key.value.get(name).as_str().unwrap()).unwrap().into_contents()
}

/// The public key that another implementation finds in a private one.
fn public_of(algorithm: &str, private: &[u8]) -> Vec<u8> {
    let public = match algorithm {
        "RSA" => {
            let pair = RsaKeyPair::from_der(private).or_else(|_| RsaKeyPair::from_pkcs8(private));
            pair.unwrap().public_key().as_der()
        }
        "ECDSA" => {
            let curve = &signature::ECDSA_P521_SHA512_ASN1_SIGNING;
            EcdsaKeyPair::from_private_key_der(curve, private).unwrap().public_key().as_der()
        }
        _ => Ed25519KeyPair::from_pkcs8(private).unwrap().public_key().as_der(),
    };
    public.unwrap().as_ref().to_vec()
}

#[tokio::test]
async fn private_and_public_forms_agree() {
    for (algorithm, label, ssh) in [
        (
            "RSA",
            "-----BEGIN RSA PRIVATE KEY-----\n.*",
            "ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABAQ.*\n",
        ),
        ("ECDSA", "-----BEGIN EC PRIVATE KEY-----\n.*", "ecdsa-sha2-nistp521 AAAAE2Vj.*\n"),
        (
            "ED25519",
            "-----BEGIN PRIVATE KEY-----\n.*",
            "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI.{43}\n",
        ),
    ] {
        let config = json!({"algorithm": algorithm, "ecdsa_curve": "P521"});
        let key = Subject::new("tls_private_key").write(None, &config).await;
        for form in ["private_key_pem", "private_key_pem_pkcs8"] {
            assert_eq!(public_of(algorithm, &der(&key, form)), der(&key, "public_key_pem"));
        }
        check(&key, &[("private_key_pem", label), ("public_key_openssh", ssh)]);
        check(&key, &[("public_key_fingerprint_md5", "(..:){15}..")]);
        check(&key, &[("public_key_fingerprint_sha256", "SHA256:.{43}")]);
    }
}

#[tokio::test]
async fn the_default_curve_has_no_ssh_form() {
    let key = Subject::new("tls_private_key").write(None, &json!({"algorithm": "ECDSA"})).await;
    check(
        &key,
        &[("ecdsa_curve", "P224"), ("public_key_openssh", ""), ("private_key_openssh", "")],
    );
    assert_eq!(der(&key, "public_key_pem").len(), 80);
}
