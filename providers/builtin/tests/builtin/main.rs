//! Each type through create, change, import and bad arguments.

mod harness;
mod keys;

use std::time::Duration;

use hullform_model::provider::Operation;
use serde_json::json;
use tokio::time::Instant;

use harness::{Subject, check};

const UUID: &str = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}";

#[tokio::test]
async fn results_follow_the_arguments() {
    let digits_only = json!({"length": 40, "upper": false, "lower": false, "special": false});
    let cases: &[(_, _, &[_])] = &[
        ("terraform_data", json!({"input": [1]}), &[("output", r"\[1\]"), ("id", UUID)]),
        ("null_resource", json!({}), &[("id", r"\d+")]),
        ("random_uuid", json!({}), &[("result", UUID)]),
        ("random_bytes", json!({"length": 2}), &[("hex", "[0-9a-f]{4}"), ("base64", "...=")]),
        (
            "random_id",
            json!({"byte_length": 3, "prefix": "p-"}),
            &[("hex", "p-.{6}"), ("id", ".{4}")],
        ),
        ("random_integer", json!({"min": -3, "max": -3}), &[("result", "-3"), ("id", "-3")]),
        ("random_integer", json!({"min": 0, "max": 255, "seed": "abc"}), &[("result", "173")]),
        ("random_integer", json!({"min": i64::MIN, "max": i64::MAX, "seed": "a"}), &[]),
        ("random_pet", json!({}), &[("id", "[a-z]+-[a-z]+")]),
        (
            "random_pet",
            json!({"length": 3, "prefix": "P", "separator": "_"}),
            &[("id", "P_[a-z]+ly(_[a-z]+){2}")],
        ),
        ("random_string", digits_only, &[("result", r"\d{40}"), ("number", "true")]),
        ("random_string", json!({"length": 200, "number": false}), &[("result", r"\D{200}")]),
        (
            "random_string",
            json!({"length": 9, "min_special": 9, "override_special": "é"}),
            &[("id", "é{9}")],
        ),
        (
            "random_password",
            json!({"length": 80}),
            &[("id", "none"), ("bcrypt_hash", r"\$2a\$10\$.{53}")],
        ),
        ("time_static", json!({}), &[("rfc3339", r"[\d-]{10}T[\d:]{8}Z"), ("year", r"\d{4}")]),
        (
            "time_static",
            json!({"rfc3339": "1970-01-02T01:00:00+01:00"}),
            &[("unix", "86400"), ("hour", "1")],
        ),
    ];
    for (type_name, config, patterns) in cases {
        check(&Subject::new(type_name).write(None, config).await, patterns);
    }
}

#[tokio::test]
async fn changes_update_or_replace() {
    let at = "2030-01-01T00:00:00Z";
    for (type_name, before, after, expected) in [
        ("terraform_data", json!({"input": 1}), json!({"input": "1"}), "update"),
        ("terraform_data", json!({"input": 1}), json!({"input": "?"}), "update"),
        ("terraform_data", json!({}), json!({"triggers_replace": 1}), "replace"),
        (
            "terraform_data",
            json!({"triggers_replace": 1}),
            json!({"triggers_replace": "?"}),
            "replace",
        ),
        ("null_resource", json!({}), json!({"triggers": {"a": "b"}}), "replace"),
        ("random_uuid", json!({}), json!({"keepers": {"a": null}}), "update"),
        ("random_uuid", json!({}), json!({"keepers": {"a": "b"}}), "replace"),
        ("random_uuid", json!({}), json!({"keepers": "?"}), "replace"),
        ("random_pet", json!({}), json!({"length": 2}), "none"),
        (
            "random_string",
            json!({"length": 4, "number": false}),
            json!({"length": 4, "numeric": false}),
            "none",
        ),
        ("random_string", json!({"length": 4, "numeric": false}), json!({"length": 4}), "replace"),
        (
            "time_sleep",
            json!({"create_duration": "0s"}),
            json!({"create_duration": "9h"}),
            "update",
        ),
        ("time_static", json!({"rfc3339": at}), json!({}), "none"),
        ("time_static", json!({}), json!({"rfc3339": at}), "replace"),
    ] {
        let subject = Subject::new(type_name);
        let prior = subject.write(None, &before).await;
        assert_eq!(subject.action(&prior, &after).await, expected, "{type_name} {after}");
    }
}

#[tokio::test]
async fn terraform_data_learns_its_output_at_apply() {
    let subject = Subject::new("terraform_data");
    assert!(subject.plan(None, &json!({})).await.unwrap().value.get("output").is_null());
    let first = subject.write(None, &json!({"input": 1})).await;
    let planned = subject.plan(Some(&first), &json!({"input": 2})).await.unwrap();
    assert!(planned.value.get("output").is_unknown());
    let second = subject.write(Some(&first), &json!({"input": 2})).await;
    check(&second, &[("output", "2"), ("id", first.value.get("id").as_str().unwrap())]);
}

#[tokio::test]
async fn bad_arguments_are_named() {
    let nothing =
        json!({"length": 1, "upper": false, "lower": false, "special": false, "number": false});
    for (type_name, config, argument) in [
        ("random_id", json!({"byte_length": 0}), "byte_length"),
        ("random_bytes", json!({"length": 1e12}), "length"),
        ("random_integer", json!({"min": 2, "max": 1}), "max"),
        ("random_integer", json!({"min": 0.5, "max": 1}), "min"),
        ("random_string", json!({"length": 2, "min_upper": 2, "min_lower": 1}), "length"),
        ("random_string", json!({"length": 2, "number": true, "numeric": false}), "number"),
        ("random_password", nothing, "numeric"),
        ("tls_private_key", json!({"algorithm": "rsa"}), "algorithm"),
        ("tls_private_key", json!({"algorithm": "RSA", "rsa_bits": 512}), "rsa_bits"),
        ("tls_private_key", json!({"algorithm": "ECDSA", "ecdsa_curve": "P1"}), "ecdsa_curve"),
        ("time_sleep", json!({}), "create_duration"),
        ("time_sleep", json!({"destroy_duration": "1h30m"}), "destroy_duration"),
        ("time_static", json!({"rfc3339": "2030-01-01"}), "rfc3339"),
    ] {
        let problems = Subject::new(type_name).plan(None, &config).await.unwrap_err();
        let error = problems.iter().find(|problem| problem.is_error()).unwrap();
        assert_eq!(error.path.as_ref().unwrap().to_string(), argument);
    }
}

#[tokio::test]
async fn an_import_leaves_nothing_to_change() {
    let at = "2030-01-02T03:04:05Z";
    let uuid = "aabbccdd-eeff-0011-2233-445566778899";
    for (type_name, id, config, pattern) in [
        ("terraform_data", "x", json!({}), ("id", "x")),
        ("random_id", "p,AQI", json!({"byte_length": 2, "prefix": "p"}), ("dec", "p258")),
        ("random_bytes", "AQI=", json!({"length": 2}), ("hex", "0102")),
        ("random_uuid", uuid, json!({}), ("result", uuid)),
        ("random_integer", "5,1,9,s", json!({"min": 1, "max": 9, "seed": "s"}), ("result", "5")),
        ("random_string", "abc", json!({"length": 3}), ("result", "abc")),
        ("time_sleep", ",1s", json!({"destroy_duration": "1s"}), ("id", ".+Z")),
        ("time_static", at, json!({}), ("second", "5")),
    ] {
        let subject = Subject::new(type_name);
        let object = subject.session.import(type_name, id).await.unwrap();
        check(&object, &[pattern]);
        assert_eq!(subject.action(&object, &config).await, "none", "{type_name}");
    }
    for type_name in ["random_id", "random_integer", "random_pet", "time_sleep", "time_static"] {
        assert!(Subject::new(type_name).session.import(type_name, "!").await.is_err());
    }
}

/// The clock is simulated, and moves only by what is slept.
#[tokio::test(start_paused = true)]
async fn time_sleep_waits_on_create_and_destroy() {
    let (subject, start) = (Subject::new("time_sleep"), Instant::now());
    let config = json!({"create_duration": "1.5m", "destroy_duration": "1h"});
    let prior = &subject.write(None, &config).await;
    assert_eq!(start.elapsed(), Duration::from_secs(90));
    subject.apply(Operation::Delete { prior, reviewed: &hullform_model::Json::Null }).await;
    assert_eq!(start.elapsed(), Duration::from_secs(3690));
}
