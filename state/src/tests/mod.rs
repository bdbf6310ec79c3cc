//! The folder and the formats. What both stores must do alike is in `tests/stores.rs`.

mod fixtures;
mod folder;
mod keys;

use std::fs;
use std::path::Path;
use std::sync::Arc;

use hullform_model::provider::Target;
use hullform_model::store::{
    Dependencies, Entry, InferredEdge, Intent, IntentAction, Journal, StoredObject, StoredOutput,
};
use serde_json::json;
use tempfile::TempDir;

use crate::{Attempt, Claim, Lock, Passphrase, Store};

fn object(name: &str) -> Entry {
    let object = StoredObject {
        caveats: Default::default(),
        provider: "module.m.provider.kubernetes.guest".parse().unwrap(),
        schema_version: 3,
        attributes: (&json!({ "name": name, "tags": { "é": "x" } })).into(),
        sensitive: vec![hullform_model::Path::attribute("tags").index(0)],
        private: json!({ "etag": 1 }),
        identity: Some(name.to_owned()),
        target: Some(Target { host: "host".into(), incarnation: "uid".into() }),
        dependencies: Dependencies {
            written: vec!["a.b".parse().unwrap()],
            inferred: vec![InferredEdge {
                after: "c.d[0]".parse().unwrap(),
                reason: "why".into(),
                holds: true,
            }],
        },
        create_before_destroy: true,
    };
    Entry::Object(
        format!("module.m[\"k\"].t.{name} (deposed 1)").parse().unwrap(),
        Some(Arc::new(object)),
    )
}

/// One of each kind of record, with every field in use.
fn samples() -> Vec<Entry> {
    let intent = Intent {
        action: IntentAction::Create,
        phase: Some("first".into()),
        identity: Some("id".into()),
        checkpoint: Some(json!("absent")),
        draft: None,
    };
    vec![
        object("x"),
        Entry::Intent("t.y".parse().unwrap(), Some(intent)),
        Entry::Output(
            "o".into(),
            Some(StoredOutput {
                value: Some((&json!({ "type": "bool", "value": true })).into()),
                sensitive: true,
            }),
        ),
    ]
}

fn store() -> (TempDir, Store) {
    let dir = tempfile::tempdir().unwrap();
    let store = Store::local(dir.path());
    (dir, store)
}

fn keyed(store: &Store, passphrase: &Passphrase) -> Store {
    store.clone().with_passphrase(Some(passphrase.clone()))
}

fn claim() -> Claim {
    Claim { holder: "a test".into(), to_repair: false }
}

async fn lock(store: &Store) -> Lock {
    match store.try_lock(&claim()).await.unwrap() {
        Attempt::Taken(lock) => lock,
        Attempt::Busy(busy) => panic!("{busy}"),
    }
}

async fn write(store: &Store, entries: Vec<Entry>) {
    let lock = lock(store).await;
    lock.append(entries).await.unwrap();
    lock.close().await.unwrap();
}

async fn entries(store: &Store) -> Vec<Entry> {
    store.read().await.unwrap().entries().collect()
}

fn contents(dir: &Path) -> Vec<Vec<u8>> {
    let files = walkdir::WalkDir::new(dir).sort_by_file_name().into_iter().map(Result::unwrap);
    files
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| fs::read(entry.path()).unwrap())
        .collect()
}

fn holds(dir: &Path, text: &str) -> bool {
    contents(dir).iter().any(|file| String::from_utf8_lossy(file).contains(text))
}
