//! Shapes, transient marks, secrecy, limits and the surroundings of a call.

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::{KeySize, Pkcs1PublicEncryptingKey, PrivateDecryptingKey};
use base64::prelude::{BASE64_STANDARD, Engine};
use hullform_functions::decode_json;

use crate::harness::{check, evaluate};

#[test]
fn encoders_keep_the_shape_of_unknown_strings() {
    check([
        ("shape(jsonencode({a = 1, b = [unknown]}))", r#""{\"a\":1,\"b\":[\"…\"]}""#),
        ("shape(tostring(yamlencode({a = unknown})))", r#""\"a\": \"…\"\n""#),
        ("shape(yamlencode([jsonencode([unknown])]))", r#""- \"[\\\"…\\\"]\"\n""#),
        ("shape(yamlencode(tomap(unknown)))", r#""…""#),
    ]);
}

#[test]
fn manifests_are_decoded_one_or_many() {
    let (a, b) = (r#"{"apiVersion": "v1", "kind": "A"}"#, r#"{"apiVersion": "v1", "kind": "B"}"#);
    let two = r#""{apiVersion: v1, kind: A}\n---\n# none\n---\n{apiVersion: v1, kind: B}""#;
    let cases = [
        (format!("provider::kubernetes::manifest_decode_multi({two})"), format!("[{a}, {b}]")),
        (format!("provider::kubernetes::manifest_decode({two})"), "error: it holds several".into()),
        (
            r#"provider::kubernetes::manifest_decode("a: 1")"#.into(),
            "error: manifest 1 has no".into(),
        ),
        (
            format!(
                "provider::kubernetes::manifest_decode(provider::kubernetes::manifest_encode({a}))"
            ),
            a.into(),
        ),
    ];
    check(cases.iter().map(|(source, expected)| (source.as_str(), expected.as_str())));
}

#[test]
fn unknown_results_have_types() {
    check([
        ("type(upper(unknown))", r#""string""#),
        (r#"type(regexall("(a)", unknown))"#, r#""list of tuple""#),
        (r#"type(concat(split("", unknown), tolist([1])))"#, r#""list of string""#),
        (r#"type(lookup(tomap({a = 1}), unknown))"#, r#""number""#),
        (r#"type(zipmap(unknown, tolist([true])))"#, r#""map of bool""#),
        ("type(merge(transpose(unknown), transpose({})))", r#""map of list of string""#),
    ]);
}

#[test]
fn marks_spread() {
    check([
        (r#"base64decode(transient("YQ=="))"#, "transient"),
        (r#"nonsensitive(upper(sensitive(transient("a"))))"#, "transient"),
        ("merge({a = transient(1)}, {b = 2})", r#"{"a": transient, "b": 2}"#),
    ]);
    for pending in ["concat(sensitive([1]), unknown)", "jsonencode([sensitive(1), unknown])"] {
        assert!(evaluate(pending, true).unwrap().is_sensitive(), "{pending}");
    }
}

#[test]
fn errors_quote_an_argument_unless_it_is_sensitive() {
    for call in [
        "cidrhost(ARG, 1)",
        "file(ARG)",
        "formatdate(ARG, \"2030-01-01T00:00:00Z\")",
        "lookup({}, ARG)",
        "parseint(ARG, 10)",
        "regex(\"a\", ARG)",
        "regexall(format(\"%s(\", ARG), \"\")",
        "timeadd(\"2030-01-01T00:00:00Z\", ARG)",
        "transpose(zipmap([ARG], [1]))",
    ] {
        let message =
            |argument| evaluate(&call.replace("ARG", argument), true).unwrap_err().message;
        assert!(message("\"qqq\"").contains("qqq"), "{call}");
        assert!(!message("sensitive(\"qqq\")").contains("qqq"), "{call}");
    }
}

#[test]
fn templates_get_their_variables_whole() {
    check([
        (
            r#"templatestring("t", {a = unknown, b = sensitive(1)})"#,
            r#"["t", {"a": unknown, "b": sensitive}]"#,
        ),
        (r#"templatefile("d/sub/c.txt", {a = unknown})"#, r#"["hello", {"a": unknown}]"#),
        (r#"templatefile("d/sub/c.txt", {a = sensitive(1)})"#, "sensitive"),
        (r#"templatestring("t", {"a b" = 1})"#, "error: a key cannot"),
    ]);
}

#[test]
fn the_surroundings_come_from_the_context() {
    check([
        (r#"abspath("a/../b")"#, r#""/project/b""#),
        (r#"pathexpand("~/.kube/")"#, r#""/home/ada/.kube""#),
        ("plantimestamp()", r#""2030-01-02T03:04:05Z""#),
        (r#"file("d/sub/deep/é.md")"#, "error: the file is UTF-16"),
    ]);
    for impure in ["uuid()", "timestamp()", "bcrypt(\"a\", 4)", "plantimestamp()"] {
        assert!(evaluate(impure, false).unwrap().is_unknown(), "{impure}");
        assert!(evaluate(impure, true).unwrap().as_str().is_some(), "{impure}");
    }
}

#[test]
fn bcrypt_hashes_verify() {
    let hash = evaluate("bcrypt(\"secret\", 4)", true).unwrap();
    assert!(bcrypt::verify("secret", hash.as_str().unwrap()).unwrap());
}

#[test]
fn rsadecrypt_undoes_an_encryption() {
    let key = PrivateDecryptingKey::generate(KeySize::Rsa2048).unwrap();
    let pem = pem::encode(&pem::Pem::new("PRIVATE KEY", key.as_der().unwrap().as_ref()));
    let mut sealed = [0; 256];
    let public = Pkcs1PublicEncryptingKey::new(key.public_key()).unwrap();
    public.encrypt(b"hello", &mut sealed).unwrap();
    let call = |bytes: &[u8]| format!("rsadecrypt({:?}, {pem:?})", BASE64_STANDARD.encode(bytes));
    check([(call(&sealed).as_str(), "\"hello\""), (call(&sealed[1..]).as_str(), "error")]);
}

#[test]
fn runaway_results_are_refused() {
    let too_long = "error: the result would exceed the limit of 64 MiB";
    let too_many = "error: the result would exceed the limit of 1000000 values";
    let level = |n| format!("a{n}: &a{n} [{}]\\n", format!("*a{},", n - 1).repeat(10));
    let bomb = format!("yamldecode(\"a0: &a0 x\\n{}\")", (1..12).map(level).collect::<String>());
    check([
        (bomb.as_str(), too_many),
        ("setproduct(range(1000), range(1000), range(1000))", too_many),
        (r#"indent(1e12, "a")"#, too_long),
        (r#"replace(format("%9000s", ""), " ", format("%9000s", ""))"#, too_long),
        (r#"join(format("%90000s", ""), range(1000))"#, too_long),
        (r#"format("%99999999999999999999s", "")"#, "error: a width exceeds"),
        (r#"format("%.99999f", 1)"#, "error: a precision exceeds"),
        (r#"bcrypt("a", 31)"#, "error: exceeds the limit"),
    ]);
}

#[test]
fn nesting_stops_at_256_levels() {
    let nested = |levels: usize| "[".repeat(levels) + &"]".repeat(levels);
    for (levels, fits) in [(256, true), (257, false), (100_000, false)] {
        assert_eq!(decode_json(&nested(levels)).is_ok(), fits);
        assert_eq!(evaluate(&format!("yamldecode({:?})", nested(levels)), true).is_ok(), fits);
    }
    let through_alias = format!("[&a {}, {}]", nested(200), nested(200).replace("[]", "[*a]"));
    check([(format!("yamldecode({through_alias:?})").as_str(), "error: the nesting exceeds")]);
}
